#version 450
// A driver would unroll each copy of the inner loop: 6,400 multiply-adds where 64 were asked for.
// expect: OpCooperativeMatrixMulAddKHR==1 unroll.growth-limit
// not-run: lavapipe takes long over the input's 64
#include "../product.glsl"

void main() {
  Tile sum = Tile(0.0), pair[2];
  pair[0] = pair[1] = sum;
  for (uint i = 0; i < 100; ++i) {
    [[unroll]] for (uint k = 0; k < 64; ++k) MULTIPLY(sum, src, i + k * 64, 8);
    pair[i & 1] += sum;
  }
  OUTPUT(pair[0] + pair[1], 0);
}
