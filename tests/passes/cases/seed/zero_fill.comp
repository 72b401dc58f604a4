#version 450
// The loop may not run, and the sum is then +0.
// flags: --target=nvk
// expect: seed.accumulator-seeded OpCooperativeMatrixMulAddKHR==2
// execute: spec:0=3
// execute: spec:0=0
#include "../product.glsl"

layout(constant_id = 0) const uint TRIPS = 3;

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 0; k < TRIPS * one; ++k) sum = coopMatMulAdd(Ones(A), Ones(B), sum);
  OUTPUT(sum, 0);
}
