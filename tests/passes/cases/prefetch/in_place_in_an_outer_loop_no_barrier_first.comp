#version 450
// The first trip passes no barrier on its way to the loads, and the others stay behind one.
// flags: --coopt-prefetch --assume-bindings-alias
// expect: prefetch.load-prefetched
// execute: bind:1=0
#include "../product.glsl"

shared float stage[64];

void main() {
  Tile sum = Tile(0.0);
  for (uint round = 0; round < three; ++round) {
    for (uint k = 0; k < three; ++k) {
      for (uint s = lane; s < 64; s += 16) stage[s] = src[k * 64 + s];
      barrier();
      MULTIPLY(sum, stage, 0, 8);
      barrier();
    }
    dst[lane] = float(round);
  }
  OUTPUT(sum, 4);
}
