#version 450
// All take the branch, so the repeated store can have a barrier of its own.
// expect: barriers==3 loop_loads==0 loop_stores==0 carry.tile-carried
#include "common.glsl"

shared float slots[128];
shared float note[16];

void main() {
  Tile t, u;
  LOAD(t, src, 0);
  STORE(t, slots, gl_SubgroupID * 64);
  subgroupBarrier();
  if (three != one) {
    for (uint k = 0; k < three; ++k) {
      LOAD(u, slots, gl_SubgroupID * 64);
      STORE(u + t, slots, gl_SubgroupID * 64);
    }
  }
  note[gl_LocalInvocationIndex] = src[gl_LocalInvocationIndex];
  barrier();
  dst[gl_LocalInvocationIndex] = slots[gl_LocalInvocationIndex * 8] + note[15 - gl_LocalInvocationIndex];
}
