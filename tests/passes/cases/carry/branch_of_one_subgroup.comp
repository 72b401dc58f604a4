#version 450
// One subgroup takes the branch. A barrier added there is legal, but lavapipe miscompiles it.
// expect: barriers==2
#include "common.glsl"

shared float slots[128];
shared float note[16];

void main() {
  Tile t, u;
  LOAD(t, src, 0);
  STORE(t, slots, gl_SubgroupID * 64);
  subgroupBarrier();
  if (gl_SubgroupID == one) {
    for (uint k = 0; k < three; ++k) {
      LOAD(u, slots, gl_SubgroupID * 64);
      STORE(u + t, slots, gl_SubgroupID * 64);
    }
  }
  note[gl_LocalInvocationIndex] = src[gl_LocalInvocationIndex];
  barrier();
  dst[gl_LocalInvocationIndex] = slots[gl_LocalInvocationIndex * 8] + note[15 - gl_LocalInvocationIndex];
}
