#version 450
// flags: --coopt-pad=16
// expect: pad.rows-padded
#include "../product.glsl"

shared float stage[256];

void main() {
  STAGE(stage, 256);
  Tile sum = Tile(0.0);
  for (uint k = 0; k < 32; k += 8) MULTIPLY(sum, stage, k, 32);
  dst[512 + lane] = stage[int(src[lane] * 13.0) + one];
  OUTPUT(sum, 0);
}
