#version 450
// A function that computes an address is inlined there, and stays for the reduction that names it.
// expect: loads==1 inline.inlined-for-reuse
#extension GL_NV_cooperative_matrix2 : require
#include "common.glsl"

float larger(const in float a, const in float b) { return a > b ? a : b; }

void main() {
  Tile a, b, sums;
  LOAD(a, src, uint(larger(src[3], src[7]))); LOAD(b, src, uint(larger(src[3], src[7])));
  coopMatReduceNV(sums, a + b, gl_CooperativeMatrixReduceRowNV, larger);
  OUTPUT(sums, 0);
}
