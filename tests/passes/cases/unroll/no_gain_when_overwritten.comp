#version 450
// The repeated tile changes in between.
// expect: loops==1 !unroll.unrolled-for-reuse
#include "common.glsl"

void main() {
  uint base = gl_SubgroupID * 1024;
  for (uint k = 0; k < 3; k++) {
    Tile a, b; LOAD(a, dst, base + k * 64); LOAD(b, dst, base + k * 64 + 64);
    STORE(a + b, dst, base + k * 64 + 72);
  }
}
