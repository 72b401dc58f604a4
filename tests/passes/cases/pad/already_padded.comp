#version 450
// flags: --coopt-pad --target=amd-rdna3
// expect: unchanged pad.no-bank-conflicts
#include "../product.glsl"

shared float stage[256];

void main() {
  STAGE(stage, 256);
  Tile sum = Tile(0.0);
  MULTIPLY(sum, stage, 0, 28);
  OUTPUT(sum, 0);
}
