#version 450
// Workgroup barriers are no obstacle to a subgroup's own slot.
// expect: loop_loads==0 loop_stores==0 carry.tile-carried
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
  barrier();
  LOAD(sum, slots, 64 - mine); OUTPUT(sum, 0);
}
