#version 450
// flags: --coopt-hint-dont-unroll
// expect: hint-dont-unroll.loop-hinted
// has: OpLoopMerge %\w+ %\w+ DontUnroll
#include "../product.glsl"

void main() {
  Tile sum = Tile(0.0);
  [[unroll]] for (uint k = 0; k < 4; ++k) MULTIPLY(sum, src, k * 64, 8);
  OUTPUT(sum, 0);
}
