#version 450
// flags: --coopt-pad=16
// expect: unchanged pad.may-cross-rows
#include "../product.glsl"

shared float stage[256];

void main() {
  STAGE(stage, 256);
  Tile sum = Tile(0.0);
  MULTIPLY(sum, stage, 4 * five, 32);
  OUTPUT(sum, 0);
}
