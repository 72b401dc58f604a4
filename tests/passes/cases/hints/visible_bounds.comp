#version 450
// A driver sees a bound on each of these loops, and would unroll it that far.
// flags: --coopt-hint-unroll
// expect: unchanged hint-unroll.growth-limit
#include "../product.glsl"

shared float stage[4096];

void main() {
  Tile sum = Tile(0.0);
  STAGE(stage, 4096);
  for (uint k = 0; k < min(three, 4096u); ++k) MULTIPLY(sum, src, k * 64, 8);
  for (uint k = 0; k < (three & 4095u); ++k) MULTIPLY(sum, src, k * 64, 8);
  for (uint k = 0; k < (three < 4096 ? three : 4096); ++k) MULTIPLY(sum, src, k * 64, 8);
  for (uint k = 0; k < 4096; k += gl_SubgroupSize) MULTIPLY(sum, src, k, 8);
  for (uint k = 0; k < three; ++k) MULTIPLY(sum, src, uint(stage[k]) * 64, 8);
  OUTPUT(sum, 0);
}
