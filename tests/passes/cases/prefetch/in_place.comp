#version 450
// In place, each trip stages the row that the last one wrote.
// flags: --coopt-prefetch --assume-bindings-alias
// expect: unchanged prefetch.bindings-may-alias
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
    for (uint s = lane; s < 64; s += 16) dst[(k + 1) * 64 + s] = float(k + s);
  }
  OUTPUT(sum, 4);
}
