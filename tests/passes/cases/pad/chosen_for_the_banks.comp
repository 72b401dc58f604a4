#version 450
// Rows of 128 bytes all start in one bank. The last row needs no padding.
// flags: --coopt-pad --target=amd-rdna3
// expect: pad.rows-padded
// has: OpConstant %uint 284
#include "../product.glsl"

shared float stage[256];

void main() {
  STAGE(stage, 256);
  Tile sum = Tile(0.0);
  for (uint k = 0; k < 32; k += 8) {
    Tile tile;
    coopMatLoad(tile, stage, k, 32, COLUMNS);
    sum += tile;
  }
  OUTPUT(sum, 0);
}
