#version 450
// The tail tells the next address, and whether there is one.
// flags: --coopt-prefetch
// expect: prefetch.load-prefetched
#include "../product.glsl"

shared float stage[64];

void main() {
  Tile sum = Tile(0.0);
  uint cursor = 8064;
  for (uint k = 0; k < three; ++k) {
    for (uint s = lane; s < 64; s += 16) stage[s] = src[cursor + s];
    barrier();
    MULTIPLY(sum, stage, 0, 8);
    barrier();
    cursor += 64;
    if (k == one) break;
  }
  OUTPUT(sum, 0);
}
