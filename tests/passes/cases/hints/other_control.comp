#version 450
// flags: --coopt-hint-dont-unroll
// expect: unchanged hint-dont-unroll.no-hot-loop
#include "../product.glsl"

void main() {
  Tile sum = Tile(0.0);
  [[unroll, dependency_infinite]] for (uint k = 0; k < 4; ++k) MULTIPLY(sum, src, k * 64, 8);
  OUTPUT(sum, 0);
}
