#version 450
// flags: --coopt-prefetch
// expect: unchanged prefetch.next-trip-unknown
#include "../product.glsl"

shared float stage[64];

void main() {
  Tile sum = Tile(0.0);
  STAGE(stage, 64);
  for (uint k = 0; k < three; ++k) {
    stage[lane] = src[k + uint(stage[lane])];
    barrier();
    MULTIPLY(sum, stage, 0, 8);
    barrier();
  }
  OUTPUT(sum, 0);
}
