#version 450
// Each loop's barriers order its own accesses. Once the first one's store has moved past them, the
// second one's load needs a barrier of its own.
// expect: loop_loads==0 loop_stores==0 barriers==5 carry.tile-carried
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 128;
  STAGE(slots, 256);
  for (uint k = 0; k < three; k++) {
    Tile sum; LOAD(sum, slots, mine); STORE(sum + sum, slots, mine);
    subgroupBarrier();
  }
  Tile last = Tile(0.0);
  for (uint k = 0; k < five; k++) {
    subgroupBarrier();
    LOAD(last, slots, mine + 8); STORE(last + last, slots, mine + 8);
  }
  subgroupBarrier();
  OUTPUT(last, 0);
  dst[256 + gl_LocalInvocationIndex] = slots[mine + 9 * gl_SubgroupInvocationID];
}
