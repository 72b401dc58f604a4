#version 450
// flags: --coopt-hint-unroll
// expect: unchanged hint-unroll.growth-limit
#include "../product.glsl"

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 0; k < 50000; ++k) MULTIPLY(sum, src, k % 4 * 64, 8);
  OUTPUT(sum, 0);
}
