#version 450
// The outer test may part the subgroup, so no matrix phi can follow a copy of it.
// expect: !hoist.load-hoisted hoist.not-sure-to-run
#include "common.glsl"

void main() {
  for (uint k = 0; k < three; k++) {
    if (gl_SubgroupInvocationID < 4) {
      if (zero > 0) { Tile t; LOAD(t, src, 0); OUTPUT(t, k); }
    }
    dst[512 + gl_LocalInvocationIndex] += 1.0;
  }
}
