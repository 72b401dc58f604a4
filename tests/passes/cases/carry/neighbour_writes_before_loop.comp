#version 450
// The loop's first barrier is what publishes the other subgroup's write.
// expect: loop_loads==1 carry.shared-with-other-subgroups
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  STORE(Tile(float(gl_SubgroupID + 1)), slots, 64 - mine);
  Tile sum;
  for (uint k = 0; k < three; k++) {
    barrier();
    LOAD(sum, slots, mine); STORE(sum + sum, slots, mine);
  }
  barrier();
  LOAD(sum, slots, mine); OUTPUT(sum, 0);
}
