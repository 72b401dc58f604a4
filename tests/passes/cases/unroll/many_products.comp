#version 450
// Unrolled, 512 multiply-adds would keep a driver busy for minutes.
// flags: --target=intel
// expect: loops==1 OpCooperativeMatrixMulAddKHR==1
#include "../product.glsl"

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 0; k < 4096; k += 8) {
    coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseB> b;
    LOAD(b, src, 2048);
    sum = coopMatMulAdd(Ones(A), b, sum);
  }
  OUTPUT(sum, 0);
}
