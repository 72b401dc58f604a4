#version 450
// Inner arrays of 20 make rows of 4, which are shorter than a line.
// flags: --coopt-pad=16
// expect: unchanged pad.may-cross-rows
#include "../product.glsl"

shared float stage[8][20];

void main() {
  for (uint s = lane; s < 160; s += 16) stage[s / 20][s % 20] = src[s];
  barrier();
  Tile sum = Tile(0.0);
  MULTIPLY(sum, stage[0], 0, 16);
  OUTPUT(sum, 0);
}
