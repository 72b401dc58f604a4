#version 450
// flags: --coopt-pad=16
// expect: unchanged pad.size-not-constant
#include "../product.glsl"

shared float stage[256];

void main() {
  STAGE(stage, 256);
  Tile sum = Tile(0.0);
  MULTIPLY(sum, stage, 0, 32 * one);
  OUTPUT(sum, 0);
}
