#version 450
// flags: --coopt-hint-dont-unroll
// expect: unchanged hint-dont-unroll.indexes-variable
#include "../product.glsl"

void main() {
  Tile sum = Tile(0.0);
  Tile sums[2] = {sum, sum};
  [[unroll]] for (uint k = 0; k < 2; ++k) MULTIPLY(sums[k], src, k * 64, 8);
  sum = sums[0] + sums[1];
  OUTPUT(sum, 0);
}
