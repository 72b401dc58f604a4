#version 450
// A load for a trip that never comes would be out of bounds.
// flags: --coopt-prefetch
// expect: prefetch.load-prefetched
#include "../product.glsl"

shared float stage[64];

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 0; k < three; ++k) {
    for (uint s = lane; s < 64; s += 16) stage[s] = src[8000 + k * 64 + s];
    barrier();
    MULTIPLY(sum, stage, 0, 8);
    barrier();
  }
  OUTPUT(sum, 0);
}
