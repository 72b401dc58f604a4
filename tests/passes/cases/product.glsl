// For the kernels that stage tiles and multiply them.
#include "common.glsl"

#define lane gl_LocalInvocationIndex
#define Ones(use) coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUse##use>(1.0)
// Lavapipe has no operands of floats, so the tile joins the sum.
#define MULTIPLY(sum, memory, at, stride) { Tile t; coopMatLoad(t, memory, at, stride, ROWS); sum = coopMatMulAdd(Ones(A), Ones(B), sum + t); }
