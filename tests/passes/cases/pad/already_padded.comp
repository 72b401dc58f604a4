#version 450
// flags: --coopt-pad --target=amd-rdna3
// expect: unchanged pad.no-bank-conflicts
#include "../product.glsl"

shared float stage[256];

void main() {
  STAGE(stage, 256);
  Tile tile;
  coopMatLoad(tile, stage, 0, 28, COLUMNS);
  OUTPUT(tile, 0);
}
