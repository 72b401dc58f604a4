#version 450
// Unrolling makes the indices constant, but the accesses stay divergent.
// expect: variables==1
#include "common.glsl"

void main() {
  Tile t; LOAD(t, src, 0);
  for (int i = 0; i < 3; i++) {
    if (i == gl_SubgroupInvocationID) break;
    t[i] = -1.0;
  }
  OUTPUT(t, 0);
}
