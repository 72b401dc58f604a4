#version 450
// The write comes before the outer loop's exit, so the added barrier must follow the staging itself.
// flags: --coopt-widen --assume-bindings-alias
// expect: widen.loop-widened barriers==3
// execute: bind:1=0
#include "../product.glsl"

shared float stage[64];

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 0;; ++k) {
    for (uint s = lane; s < 64; s += 16) stage[s] = src[k * 64 + s];
    barrier();
    MULTIPLY(sum, stage, 0, 8);
    barrier();
    if (k == three) {
      dst[lane] = 0.5;
      break;
    }
  }
  OUTPUT(sum, 4);
}
