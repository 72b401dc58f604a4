#version 450
// flags: --coopt-widen
// expect: unchanged widen.may-change
#include "../product.glsl"

shared float stage[64];

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 0; k < three; ++k) {
    for (uint s = lane; s < 64; s += 16) stage[s] = src[k * 64 + s] + dst[512 + lane];
    barrier();
    MULTIPLY(sum, stage, 0, 8);
    barrier();
  }
  dst[512 + lane] = 0.0;
  OUTPUT(sum, 0);
}
