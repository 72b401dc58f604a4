#version 450
// flags: --coopt-pad=16
// expect: unchanged pad.may-cross-rows
#include "../product.glsl"

shared float stage[288];

void main() {
  STAGE(stage, 288);
  Tile sum = Tile(0.0);
  for (uint k = 0; k < 32; k += 4) MULTIPLY(sum, stage, k, 32);
  OUTPUT(sum, 0);
}
