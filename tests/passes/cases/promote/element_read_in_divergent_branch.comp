#version 450
// Reading an element needs uniform flow too.
// expect: variables==1 promote.divergent-element-access
#include "common.glsl"

void main() {
  Tile t; LOAD(t, src, 0);
  if (gl_SubgroupInvocationID < 3) dst[gl_LocalInvocationIndex] = t[0];
}
