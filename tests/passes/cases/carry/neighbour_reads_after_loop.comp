#version 450
// The loop's last barrier is what publishes the tile to the other subgroup.
// expect: loop_stores==1 carry.shared-with-other-subgroups
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  STAGE(slots, 128);
  Tile sum;
  for (uint k = 0; k < three; k++) {
    LOAD(sum, slots, mine); STORE(sum + sum, slots, mine);
    barrier();
  }
  LOAD(sum, slots, 64 - mine); OUTPUT(sum, 0);
}
