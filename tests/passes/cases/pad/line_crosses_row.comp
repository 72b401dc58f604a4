#version 450
// flags: --coopt-pad=16
// expect: unchanged pad.may-cross-rows
#include "../product.glsl"

shared float stage[288];

void main() {
  STAGE(stage, 288);
  Tile sum = Tile(0.0);
  coopMatLoad(sum, stage, 28, 32, ROWS);
  OUTPUT(sum, 0);
}
