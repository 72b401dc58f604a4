#version 450
// A column-major tile of 8 rows and 16 columns has 16 lines.
// expect: loads==2 number.may-be-overwritten
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };

void main() {
  coopmat<float, gl_ScopeSubgroup, 8, 16, gl_MatrixUseAccumulator> a, b;
  uint base = gl_SubgroupID * 1024;
  coopMatLoad(a, aux, base, 16, COLUMNS);
  subgroupBarrier();
  if (subgroupElect()) aux[base + 15 * 16] = -1.0;
  subgroupBarrier();
  coopMatLoad(b, aux, base, 16, COLUMNS);
  coopMatStore(b - a, dst, base, 16, ROWS);
}
