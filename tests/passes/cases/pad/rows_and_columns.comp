#version 450
// An index that is made of a row and a column needs no division.
// flags: --coopt-pad=16
// expect: pad.rows-padded OpUDiv==0
#include "../product.glsl"

shared float stage[256];

void main() {
  for (uint row = 0; row < 8; ++row) {
    for (uint part = 0; part < 2; ++part) stage[row * 32 + part * 16 + lane % 16] = src[row * 5 + part + lane];
  }
  barrier();
  Tile sum = Tile(0.0);
  for (uint k = 0; k < 32; k += 8) MULTIPLY(sum, stage, k, 32);
  OUTPUT(sum, 0);
}
