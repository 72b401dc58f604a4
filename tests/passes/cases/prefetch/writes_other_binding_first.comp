#version 450
// Distinct bindings would not help, so the remark must not advise them.
// flags: --coopt-prefetch --assume-bindings-alias
// expect: unchanged prefetch.may-change !prefetch.bindings-may-alias
#include "../product.glsl"

shared float stage[64];

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 0; k < three; ++k) {
    for (uint s = lane; s < 64; s += 16) stage[s] = src[k * 64 + s];
    barrier();
    MULTIPLY(sum, stage, 0, 8);
    dst[512 + k * 16 + lane] = 1.0;
    src[2048 + k * 16 + lane] = 1.0;
    barrier();
  }
  OUTPUT(sum, 0);
}
