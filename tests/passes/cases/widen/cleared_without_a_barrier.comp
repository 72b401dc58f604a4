#version 450
// flags: --coopt-widen
// expect: unchanged widen.used-before-barrier
#include "../product.glsl"

shared float stage[64];

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 0; k < three; ++k) {
    for (uint s = lane; s < 64; s += 16) stage[s] = 0.0;
    for (uint s = lane; s < 64; s += 16) if (s < 32) stage[s] = src[k * 64 + s];
    barrier();
    MULTIPLY(sum, stage, 0, 8);
    barrier();
  }
  OUTPUT(sum, 0);
}
