#version 450
// flags: --target=nvk
// expect: seed.accumulator-seeded variables==1
#include "../product.glsl"

void main() {
  Tile sums[2];
  [[dont_unroll]] for (uint i = 0; i < 2; ++i) sums[i] = Tile(0.0);
  for (uint k = 0; k < five; ++k) sums[k % 2] = coopMatMulAdd(Ones(A), Ones(B), sums[k % 2]);
  OUTPUT(sums[one], 0);
}
