#version 450
// Calibrates the register model: ROWS x COLUMNS accumulators, and a row of B tiles, stay live. Only
// ever compiled. Defines: ROWS, COLUMNS, SUM (the accumulator's type), STAGED (0 or 1).
#extension GL_GOOGLE_include_directive : require
#include "tiles.glsl"

layout(binding = 3) buffer Out { SUM c[]; };
#define Sum coopmat<SUM, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator>
shared float16_t staged[4096];

void main() {
  Sum sums[ROWS][COLUMNS];
  FOR(i, ROWS) FOR(j, COLUMNS) sums[i][j] = Sum(0.0);
  for (uint step = 0; step < steps; ++step) {
    B b[COLUMNS];
#if STAGED
    STAGE(staged, k, step * 4096, 4096);
    FOR(j, COLUMNS) coopMatLoad(b[j], staged, j * 256, 16, BY_COLUMN);
#else
    FOR(j, COLUMNS) coopMatLoad(b[j], k, step * 4096 + j * 256, 16, BY_COLUMN);
#endif
    FOR(i, ROWS) {
      A a;
      coopMatLoad(a, q, ((step * 4 + gl_SubgroupID) * ROWS + i) * 256, 16, BY_ROW);
      FOR(j, COLUMNS) sums[i][j] = coopMatMulAdd(a, b[j], sums[i][j]);
    }
  }
  const uint mine = (gl_WorkGroupID.x * 4 + gl_SubgroupID) * ROWS * COLUMNS;
  FOR(i, ROWS) FOR(j, COLUMNS) coopMatStore(sums[i][j], c, (mine + i * COLUMNS + j) * 256, 16, BY_ROW);
}
