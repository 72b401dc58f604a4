#version 450
// flags: --coopt-hint-unroll
// expect: unchanged hint-unroll.no-hot-loop
#include "../product.glsl"

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 0; k < 4; ++k) sum = sum * src[k];
  OUTPUT(sum, 0);
}
