#version 450
// The loop also reads the tile as scalars.
// expect: loop_stores==1 carry.may-be-read
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  STAGE(slots, 128);
  for (uint k = 0; k < three; k++) {
    Tile sum; LOAD(sum, slots, mine);
    STORE(sum + sum, slots, mine);
    subgroupBarrier();
    dst[k * 16 + gl_LocalInvocationIndex] = slots[mine + gl_SubgroupInvocationID];
    subgroupBarrier();
  }
}
