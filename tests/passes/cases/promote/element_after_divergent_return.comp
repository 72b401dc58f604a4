#version 450
// Some invocations have left for good.
// expect: variables==1 promote.divergent-element-access
#include "common.glsl"

void main() {
  Tile t; LOAD(t, src, 0);
  if (gl_SubgroupInvocationID < 3) return;
  dst[gl_LocalInvocationIndex] = t[0];
}
