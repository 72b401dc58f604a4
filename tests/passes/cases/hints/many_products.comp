#version 450
// The loop is short, but a driver makes much code of each multiply-add.
// flags: --coopt-hint-unroll
// expect: unchanged hint-unroll.growth-limit
#include "../product.glsl"

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 0; k < 4096; k += 8) MULTIPLY(sum, src, k, 8);
  OUTPUT(sum, 0);
}
