#version 450
// The callee writes another binding.
// expect: loads==1 !inline.inlined-for-reuse
#include "common.glsl"

void mark() { dst[1024 + gl_LocalInvocationIndex] = -1.0; }

void main() {
  Tile a, b; LOAD(a, src, 0);
  mark();
  LOAD(b, src, 0); OUTPUT(a + b, 0);
}
