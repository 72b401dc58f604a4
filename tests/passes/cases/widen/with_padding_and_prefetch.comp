#version 450
// flags: --coopt-widen --coopt-pad=16 --coopt-prefetch
// expect: widen.loop-widened pad.rows-padded prefetch.load-prefetched
// execute: spec:0=20
// execute: spec:0=21
#include "../product.glsl"

layout(constant_id = 0) const uint SIZE = 20;
shared float stage[64];

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 0; k < three; ++k) {
    for (uint s = lane; s < 64; s += 16) {
      const uint row = s / 8, column = k * 8 + s % 8;
      stage[s] = row < five && column < SIZE * one ? src[row * SIZE * one + column] : 0.0;
    }
    barrier();
    MULTIPLY(sum, stage, 0, 8);
    barrier();
  }
  OUTPUT(sum, 0);
}
