#version 450
// No load moves later, so a write that follows the loop makes no difference.
// flags: --coopt-prefetch --assume-bindings-alias
// expect: prefetch.load-prefetched
// execute:
// execute: bind:1=0
#include "../product.glsl"

shared float stage[64];

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 0; k < three; ++k) {
    for (uint s = lane; s < 64; s += 16) stage[s] = src[k * 64 + s];
    barrier();
    MULTIPLY(sum, stage, 0, 8);
    barrier();
  }
  OUTPUT(sum, 0);
}
