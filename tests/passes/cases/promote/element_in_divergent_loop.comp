#version 450
// The trip count differs by invocation.
// expect: variables==1 promote.divergent-element-access
#include "common.glsl"

void main() {
  Tile t; LOAD(t, src, 0);
  for (uint k = 0; k < gl_SubgroupInvocationID; k++) t[0] += 1.0;
  OUTPUT(t, 0);
}
