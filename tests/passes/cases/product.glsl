// For the kernels that stage tiles and multiply them.
#include "common.glsl"

#define lane gl_LocalInvocationIndex
#define Operand(type, use) coopmat<type, gl_ScopeSubgroup, 8, 8, gl_MatrixUse##use>
// Lavapipe multiplies only halves.
#define PRODUCT(a, sum) coopMatMulAdd(Operand(float16_t, A)(a), Operand(float16_t, B)(1.0), sum)
#define MULTIPLY(sum, memory, at, stride) { Operand(float, A) a; coopMatLoad(a, memory, at, stride, ROWS); sum = PRODUCT(a, sum); }
