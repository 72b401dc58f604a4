#version 450
// flags: --target=nvidia
// expect: !seed.accumulator-seeded
#include "../product.glsl"

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 0; k < five; ++k) sum = coopMatMulAdd(Ones(A), Ones(B), sum);
  OUTPUT(sum, 0);
}
