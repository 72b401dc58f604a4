#version 450
// Each trip loads a tile that the one before has loaded.
// expect: loads==4 loops==0 unroll.unrolled-for-reuse
#include "common.glsl"

void main() {
  for (uint k = 0; k < 3; k++) {
    Tile a, b; LOAD(a, src, k * 64); LOAD(b, src, k * 64 + 64);
    OUTPUT(a * b, k);
  }
}
