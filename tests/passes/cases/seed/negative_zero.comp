#version 450
// 0 * 0 + -0 is +0.
// flags: --target=nvk
// expect: unchanged !seed.accumulator-seeded
#include "../product.glsl"

void main() {
  Tile sum = Tile(-0.0);
  for (uint k = 0; k < zero; ++k) sum = coopMatMulAdd(Ones(A), Ones(B), sum);
  OUTPUT(sum, 0);
}
