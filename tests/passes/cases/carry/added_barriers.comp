#version 450
// The loop's barriers order the scalar accesses around it, so the moved load and store each need
// one.
// expect: loop_loads==0 loop_stores==0 barriers==4 carry.tile-carried
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  for (uint r = 0; r < 8; r++) slots[mine + r * 8 + gl_SubgroupInvocationID] = float(r);
  for (uint k = 0; k < three; k++) {
    subgroupBarrier();
    Tile sum; LOAD(sum, slots, mine); STORE(sum + sum, slots, mine);
    subgroupBarrier();
  }
  dst[gl_LocalInvocationIndex] = slots[mine + 9 * gl_SubgroupInvocationID];
}
