#version 450
// flags: --coopt-widen
// expect: unchanged widen.depends-on-invocation
#include "../product.glsl"

shared float stage[64];

void main() {
  Tile sum = Tile(0.0);
  float total = 0.0;
  for (uint k = 0; k < three; ++k) {
    for (uint s = lane; s < 64; s += 16) total += stage[s] = src[k * 64 + s];
    barrier();
    MULTIPLY(sum, stage, 0, 8);
    barrier();
  }
  dst[512 + lane] = total;
  OUTPUT(sum, 0);
}
