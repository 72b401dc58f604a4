#version 450
// The phi has an undefined input, which is never used.
// expect: variables==0
#include "common.glsl"

void main() {
  Tile t;
  if (gl_SubgroupID == one) LOAD(t, src, 0);
  dst[512 + gl_LocalInvocationIndex] = 1.0;
  if (gl_SubgroupID == one) OUTPUT(t, 0);
}
