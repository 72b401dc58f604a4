#version 450
// An element is changed after the store before the loop.
// expect: loads>=1 loop_stores==0 carry.tile-carried
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  STORE(Tile(1.0), slots, mine);
  subgroupBarrier();
  slots[mine + gl_SubgroupInvocationID] = 5.0;
  subgroupBarrier();
  Tile sum;
  for (uint k = 0; k < three; k++) { LOAD(sum, slots, mine); STORE(sum + sum, slots, mine); }
  subgroupBarrier();
  LOAD(sum, slots, mine); OUTPUT(sum, 0);
}
