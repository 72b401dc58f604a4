#version 450
// A multiple of 20 is none once it has wrapped.
// flags: --coopt-pad=16
// expect: unchanged pad.may-cross-rows
#include "../product.glsl"

shared float stage[256];

void main() {
  STAGE(stage, 256);
  Tile sum = Tile(0.0);
  MULTIPLY(sum, stage, 20 * one, 20);
  OUTPUT(sum, 0);
}
