#version 450
// The counter is uniform in each trip, but invocations leave at different ones.
// expect: variables==1 promote.divergent-element-access
#include "common.glsl"

void main() {
  Tile t; LOAD(t, src, 0);
  uint k = 0;
  while (true) { if (k >= gl_SubgroupInvocationID) break; k++; }
  if (k == 2) t[0] = -1.0;
  OUTPUT(t, 0);
}
