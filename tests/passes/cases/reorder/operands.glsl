// Half-precision operands in shared memory, for multiply-adds into a Tile.
#define A coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseA>
#define B coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseB>
shared float16_t lefts[256], rights[128];

#define STAGE_OPERANDS \
  for (uint s = gl_LocalInvocationIndex; s < 256; s += 16) lefts[s] = float16_t(src[s] / 64.0); \
  for (uint s = gl_LocalInvocationIndex; s < 128; s += 16) rights[s] = float16_t(src[s + 7] / 32.0); \
  barrier()

// sum += a * the two tiles of `rights`.
#define CHAIN(sum, a)                                    \
  LOAD(b, rights, 0); sum = coopMatMulAdd(a, b, sum);    \
  LOAD(b, rights, 64); sum = coopMatMulAdd(a, b, sum)
