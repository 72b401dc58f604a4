#version 450
// flags: --coopt-prefetch
// expect: unchanged prefetch.may-change
#include "../product.glsl"

shared float stage[64];

void main() {
  Tile sum = Tile(0.0);
  STAGE(stage, 64);
  for (uint k = 0; k < three; ++k) {
    stage[lane] = dst[512 + k * 16 + lane];
    barrier();
    MULTIPLY(sum, stage, 0, 8);
    barrier();
    dst[528 + k * 16 + lane] = float(k);
  }
  OUTPUT(sum, 0);
}
