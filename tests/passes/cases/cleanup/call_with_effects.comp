#version 450
// The result is unused, but the callee writes.
// expect: variables==0
#include "common.glsl"

float mark() { dst[512 + gl_LocalInvocationIndex] = 1.0; return 2.0; }

void main() {
  Tile t = Tile(mark());
  OUTPUT((Tile(1.0)), 0);
}
