#version 450
// flags: --coopt-prefetch
// expect: prefetch.load-prefetched
#include "../product.glsl"

shared float stage[64];

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 0; k < zero; ++k) {
    for (uint s = lane; s < 64; s += 16) stage[s] = src[9000 + k * 64 + s];
    barrier();
    MULTIPLY(sum, stage, 0, 8);
    barrier();
  }
  OUTPUT(sum, 0);
}
