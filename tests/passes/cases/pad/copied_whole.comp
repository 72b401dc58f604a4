#version 450
// flags: --coopt-pad=16
// expect: unchanged pad.other-use
#include "../product.glsl"

shared float stage[256];

void main() {
  STAGE(stage, 256);
  Tile sum = Tile(0.0);
  for (uint k = 0; k < 32; k += 8) MULTIPLY(sum, stage, k, 32);
  float copy[256] = stage;
  dst[512 + lane] = copy[lane * five];
  OUTPUT(sum, 0);
}
