// For the kernels that stage tiles and multiply them.
#include "common.glsl"

#define lane gl_LocalInvocationIndex
#define TileA coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseA>
#define TileB coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseB>
#define MULTIPLY(sum, memory, at, stride) { TileA a; coopMatLoad(a, memory, at, stride, ROWS); sum = coopMatMulAdd(a, TileB(1.0), sum); }
