#version 450
// flags: --coopt-widen
// expect: unchanged widen.guard-splits-run
#include "../product.glsl"

shared float stage[64];

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 0; k < three; ++k) {
    for (uint s = lane; s < 64; s += 16) stage[s] = s <= 20 * one ? src[k * 64 + s] : 1.0;
    barrier();
    MULTIPLY(sum, stage, 0, 8);
    barrier();
  }
  OUTPUT(sum, 0);
}
