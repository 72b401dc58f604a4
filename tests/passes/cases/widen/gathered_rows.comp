#version 450
// flags: --coopt-widen
// expect: widen.loop-widened
#include "../product.glsl"

shared uint rows[8];
shared float stage[64];

void main() {
  Tile sum = Tile(0.0);
  if (lane < 8) rows[lane] = uint(src[7 - lane]);
  barrier();
  for (uint k = 0; k < three; ++k) {
    for (uint s = lane; s < 64; s += 16) stage[s] = src[rows[s / 8] * 64 + k * 8 + s % 8];
    barrier();
    MULTIPLY(sum, stage, 0, 8);
    barrier();
  }
  OUTPUT(sum, 0);
}
