#version 450
// The branch is uniform, but some invocations never get to it.
// expect: variables==1 promote.divergent-element-access
#include "common.glsl"

void main() {
  Tile t; LOAD(t, src, 0);
  for (uint k = 0; k < three; k++) {
    if (gl_SubgroupInvocationID == k) continue;
    if (one == 1) t[0] += 1.0;
  }
  OUTPUT(t, 0);
}
