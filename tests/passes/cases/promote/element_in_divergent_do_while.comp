#version 450
// The divergent test is at the bottom.
// expect: variables==1 promote.divergent-element-access
#include "common.glsl"

void main() {
  Tile t; LOAD(t, src, 0);
  uint k = 0;
  do { t[0] += 1.0; } while (k++ < gl_SubgroupInvocationID);
  OUTPUT(t, 0);
}
