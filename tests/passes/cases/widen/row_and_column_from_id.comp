#version 450
// The id is taken apart before the loop, which counts rows.
// flags: --coopt-widen
// expect: widen.loop-widened
#include "../product.glsl"

shared float stage[64];

void main() {
  Tile sum = Tile(0.0);
  const uint row = lane / 8, column = lane % 8;
  for (uint k = 0; k < three; ++k) {
    for (uint l = 0; l < 8; l += 2) stage[(l + row) * 8 + column] = src[(l + row) * 32 + k * 8 + column];
    barrier();
    MULTIPLY(sum, stage, 0, 8);
    barrier();
  }
  OUTPUT(sum, 0);
}
