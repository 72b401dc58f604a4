#version 450
// Each trip stages twice, as attention does for K and then V. Each staging's loop gets two copies.
// flags: --coopt-prefetch
// expect: prefetch.load-prefetched loops==7
#include "../product.glsl"

shared float stage[64];

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 0; k < three; ++k) {
    for (uint s = lane; s < 64; s += 16) stage[s] = src[k * 64 + s];
    barrier();
    MULTIPLY(sum, stage, 0, 8);
    barrier();
    for (uint s = lane; s < 64; s += 16) stage[s] = dst[1024 + k * 64 + s];
    barrier();
    MULTIPLY(sum, stage, 0, 8);
    barrier();
  }
  OUTPUT(sum, 0);
}
