#version 450
// Equal reductions merge, and one along the other axis does not.
// expect: number.operation-reused
#extension GL_NV_cooperative_matrix2 : require
#include "common.glsl"

float larger(const in float a, const in float b) { return max(a, b); }

void main() {
  Tile t, a, b, c; LOAD(t, src, 0);
  coopMatReduceNV(a, t, gl_CooperativeMatrixReduceRowNV, larger);
  coopMatReduceNV(b, t, gl_CooperativeMatrixReduceColumnNV, larger);
  coopMatReduceNV(c, t, gl_CooperativeMatrixReduceRowNV, larger);
  OUTPUT(a, 0); OUTPUT(b, 1); OUTPUT(c, 2);
}
