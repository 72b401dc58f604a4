#version 450
// flags: --coopt-hint-unroll
// expect: unchanged hint-unroll.growth-limit
#include "../product.glsl"

layout(constant_id = 0) const uint kOpen = 2;

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 0; k <= 100000; ++k) MULTIPLY(sum, src, k % 4 * 64, 8);
  for (uint k = 100001; k > 0; --k) MULTIPLY(sum, src, k % 4 * 64, 8);
  for (uint k = 0; k != 100001 && k < three; ++k) MULTIPLY(sum, src, k % 4 * 64, 8);
  for (uint k = 0; k <= kOpen; ++k) MULTIPLY(sum, src, k % 4 * 64, 8);
  for (uint k = 0; k < 100001; ++k) {
    MULTIPLY(sum, src, k % 4 * 64, 8);
    if (k == three) break;
  }
  OUTPUT(sum, 0);
}
