#version 450
// flags: --target=nvk
// expect: unchanged !seed.accumulator-seeded
#include "../product.glsl"

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 0; k < 4; ++k) sum = coopMatMulAdd(Ones(A), Ones(B), sum);
  OUTPUT(sum, 0);
}
