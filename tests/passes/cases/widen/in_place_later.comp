#version 450
// With one buffer bound twice, each invocation overwrites what it loaded. A barrier is added for that.
// flags: --coopt-widen --assume-bindings-alias
// expect: widen.loop-widened barriers==5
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
  dst[lane] = 0.5;
  OUTPUT(sum, 4);
}
