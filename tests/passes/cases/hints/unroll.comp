#version 450
// flags: --coopt-hint-unroll
// expect: hint-unroll.loop-hinted
// has: OpLoopMerge %\w+ %\w+ Unroll
#include "../product.glsl"

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 0; k < 4; ++k) MULTIPLY(sum, src, k * 64, 8);
  OUTPUT(sum, 0);
}
