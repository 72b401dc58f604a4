#version 450
// The only read is in another function.
// expect: unchanged
#include "common.glsl"

shared float slots[256];
float peek() { return slots[gl_LocalInvocationIndex * 8]; }

void main() {
  uint mine = gl_SubgroupID * 64;
  STORE(Tile(1.0), slots, mine);
  barrier();
  dst[gl_LocalInvocationIndex] = peek();
}
