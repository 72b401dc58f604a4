#version 450
// Each loop fits alone.
// flags: --coopt-hint-unroll --unroll-limit=700
// expect: hint-unroll.loop-hinted hint-unroll.growth-limit
#include "../product.glsl"

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 0; k < 4; ++k) MULTIPLY(sum, src, k * 64, 8);
  for (uint k = 0; k < 4; ++k) MULTIPLY(sum, src, k * 128, 8);
  OUTPUT(sum, 0);
}
