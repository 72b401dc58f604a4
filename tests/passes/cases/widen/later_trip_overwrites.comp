#version 450
// flags: --coopt-widen
// expect: unchanged widen.may-be-stored-twice
#include "../product.glsl"

shared float stage[64];

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 0; k < three; ++k) {
    for (uint s = lane; s < 128; s += 16) stage[s % 64] = src[k * 128 + s];
    barrier();
    MULTIPLY(sum, stage, 0, 8);
    barrier();
  }
  OUTPUT(sum, 0);
}
