#version 450
// flags: --coopt-widen
// expect: unchanged widen.may-change
#include "../product.glsl"

shared float own[16], stage[64];

void main() {
  Tile sum = Tile(0.0);
  own[lane] = float(lane);
  for (uint k = 0; k < three; ++k) {
    for (uint s = lane; s < 64; s += 16) stage[s] = src[k * 64 + s] + own[lane];
    barrier();
    MULTIPLY(sum, stage, 0, 8);
    barrier();
  }
  OUTPUT(sum, 0);
}
