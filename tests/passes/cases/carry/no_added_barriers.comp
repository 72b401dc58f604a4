#version 450
// The barriers around the loop already do that.
// expect: loop_loads==0 loop_stores==0 barriers==3 carry.tile-carried
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  STAGE(slots, 128);
  for (uint k = 0; k < three; k++) {
    Tile sum; LOAD(sum, slots, mine); STORE(sum + sum, slots, mine);
    subgroupBarrier();
  }
  subgroupBarrier();
  dst[gl_LocalInvocationIndex] = slots[mine + 9 * gl_SubgroupInvocationID];
}
