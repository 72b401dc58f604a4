#version 450
// flags: --coopt-prefetch --unroll-limit=500
// expect: unchanged prefetch.growth-limit
#include "../product.glsl"

shared float stage[64];

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 0; k < three; ++k) {
    for (uint s = 0; s < 100; ++s) {
      if (s < 4) stage[s * 16 + lane] = src[k * 64 + s * 16 + lane];
    }
    barrier();
    MULTIPLY(sum, stage, 0, 8);
    barrier();
  }
  OUTPUT(sum, 0);
}
