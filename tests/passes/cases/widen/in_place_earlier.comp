#version 450
// With one buffer bound twice, each invocation reads back what it wrote itself.
// flags: --coopt-widen --assume-bindings-alias
// expect: unchanged widen.bindings-may-alias
#include "../product.glsl"

shared float stage[64];

void main() {
  Tile sum = Tile(0.0);
  dst[lane] = 0.5;
  barrier();
  for (uint k = 0; k < three; ++k) {
    for (uint s = lane; s < 64; s += 16) stage[s] = src[k * 64 + s];
    barrier();
    MULTIPLY(sum, stage, 0, 8);
    barrier();
  }
  OUTPUT(sum, 0);
}
