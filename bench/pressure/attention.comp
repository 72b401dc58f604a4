#version 450
// Judges the cost model on shapes that it was not calibrated on. Only ever compiled. Defines: DEPTH
// (head dimension / 16), STRIPS and KEYS (tiles of queries and of keys), and what there is to gain:
// STAGED (K and V come through shared memory), RELOAD_Q, SPILLED_OUTPUT (0 or 1 each).
#extension GL_GOOGLE_include_directive : require
#include "tiles.glsl"

layout(binding = 3) buffer Out { float o[]; };
#define Sum coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator>
#define Half coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator>
const uint kWidth = DEPTH * 16, kBlock = KEYS * 16 * kWidth;
shared float16_t weights[4 * STRIPS * KEYS * 256];
#if STAGED
shared float16_t keys[kBlock], values[kBlock];
#define BLOCK 0
#else
#define keys k
#define values v
#define BLOCK (step * kBlock)
#endif
#define AT(row, column) ((row) * 16 * kWidth + (column) * 16)

void main() {
  const uint mine = (gl_WorkGroupID.x * 4 + gl_SubgroupID) * STRIPS * 16 * kWidth;
  A queries[STRIPS][DEPTH];
  Sum sums[STRIPS][DEPTH];
  FOR(i, STRIPS) FOR(d, DEPTH) {
    if (RELOAD_Q == 0) coopMatLoad(queries[i][d], q, mine + AT(i, d), kWidth, BY_ROW);
    sums[i][d] = Sum(0.0);
    if (SPILLED_OUTPUT != 0) coopMatStore(sums[i][d], o, mine + AT(i, d), kWidth, BY_ROW);
  }
  subgroupBarrier();
  for (uint step = 0; step < steps; ++step) {
#if STAGED
    STAGE(keys, k, step * kBlock, kBlock);
    STAGE(values, v, step * kBlock, kBlock);
#endif
    FOR(i, STRIPS) {
      const uint slot = (gl_SubgroupID * STRIPS + i) * KEYS * 256;
      FOR(d, RELOAD_Q * DEPTH) coopMatLoad(queries[i][d], q, mine + AT(i, d), kWidth, BY_ROW);
      FOR(j, KEYS) {
        Sum score = Sum(0.0);
        FOR(d, DEPTH) {
          B key;
          coopMatLoad(key, keys, BLOCK + AT(j, d), kWidth, BY_COLUMN);
          score = coopMatMulAdd(queries[i][d], key, score);
        }
        FOR(e, score.length()) score[e] = exp2(score[e] * 0.25);
        coopMatStore(Half(score), weights, slot + j * 256, 16, BY_ROW);
      }
      barrier();
      A weight[KEYS];
      FOR(j, KEYS) coopMatLoad(weight[j], weights, slot + j * 256, 16, BY_ROW);
      FOR(d, DEPTH) {
        if (SPILLED_OUTPUT != 0) coopMatLoad(sums[i][d], o, mine + AT(i, d), kWidth, BY_ROW);
        FOR(j, KEYS) {
          B value;
          coopMatLoad(value, values, BLOCK + AT(j, d), kWidth, BY_ROW);
          sums[i][d] = coopMatMulAdd(weight[j], value, sums[i][d]);
        }
        if (SPILLED_OUTPUT != 0) coopMatStore(sums[i][d], o, mine + AT(i, d), kWidth, BY_ROW);
      }
    }
    subgroupBarrier();
  }
  FOR(i, (1 - SPILLED_OUTPUT) * STRIPS) FOR(d, DEPTH) {
    coopMatStore(sums[i][d], o, mine + AT(i, d), kWidth, BY_ROW);
  }
}
