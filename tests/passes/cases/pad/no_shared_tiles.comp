#version 450
// flags: --coopt-pad
// expect: unchanged pad.no-shared-tiles
#include "../product.glsl"

void main() {
  Tile sum = Tile(0.0);
  MULTIPLY(sum, src, 0, 32);
  OUTPUT(sum, 0);
}
