#version 450
// The condition looks divergent, but a matrix store under it proves otherwise.
// expect: variables==0
#include "common.glsl"

void main() {
  Tile t; LOAD(t, src, 0);
  if (gl_LocalInvocationIndex < 8) { t[1] = -1.0; OUTPUT(t, 0); }
}
