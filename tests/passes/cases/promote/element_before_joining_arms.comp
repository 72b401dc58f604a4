#version 450
// Two divergent arms meet at a continue target that holds a matrix operation.
// expect: variables==1 promote.divergent-element-access
#include "common.glsl"

void main() {
  Tile t; LOAD(t, src, 0);
  for (uint k = 0; k < three; k++, t = t + t) {
    if (gl_SubgroupInvocationID == k) continue;
    t[0] += 1.0;
  }
  OUTPUT(t, 0);
}
