#version 450
// A driver sees a bound on each of these loops, and would unroll it that far.
// flags: --coopt-hint-unroll
// expect: unchanged hint-unroll.growth-limit
#include "../product.glsl"

layout(constant_id = 0) const uint kZero = 0;
layout(constant_id = 1) const bool kCaps = true;
shared float stage[4096];
shared uint bound;
bool goes_on;

void main() {
  Tile sum = Tile(0.0);
  STAGE(stage, 4096);
  for (uint k = 0; k < min(three, 4096u); ++k) MULTIPLY(sum, src, k * 64, 8);
  for (uint k = 0; k < (three & 4095u); ++k) MULTIPLY(sum, src, k * 64, 8);
  for (uint k = 0; k < (three < 4096 ? three : 4096); ++k) MULTIPLY(sum, src, k * 64, 8);
  for (uint k = 0; k < 4096; k += gl_SubgroupSize) MULTIPLY(sum, src, k, 8);
  for (uint k = 0; k < three; ++k) MULTIPLY(sum, src, uint(stage[k]) * 64, 8);
  for (uint k = 0; k < three; ++k) MULTIPLY(sum, src, uint(stage[int(k)]) * 64, 8);
  for (uint k = 0; k < (three + 4096) - three; ++k) MULTIPLY(sum, src, k, 8);
  for (uint k = 0; k < kZero * three + 4096; ++k) MULTIPLY(sum, src, k, 8);
  for (uint k = 0; k < three; ++k) {
    if (kCaps) {
      if (k >= 4096) break;
    }
    MULTIPLY(sum, src, k, 8);
  }
  uint clamped = min(three, 4096u), trip = 0;
  if (clamped < 8) {
    for (uint k = 0; k < clamped; ++k) MULTIPLY(sum, src, k, 8);
  }
  do {
    MULTIPLY(sum, src, trip, 8);
    goes_on = ++trip < 4096;
  } while (goes_on);
  bound = 4096;
  for (uint k = 0, end = bound; k < end; ++k) MULTIPLY(sum, src, k, 8);
  OUTPUT(sum, 0);
}
