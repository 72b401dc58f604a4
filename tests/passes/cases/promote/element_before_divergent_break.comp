#version 450
// The only way to the loop's merge is a break that invocations take on different trips.
// expect: variables==1 promote.divergent-element-access
#include "common.glsl"

void main() {
  Tile t; LOAD(t, src, 0);
  for (uint k = 0;; k++) {
    if (zero == 1) return;
    if (k >= gl_SubgroupInvocationID) break;
    t[0] += 1.0;
  }
  OUTPUT(t, 0);
}
