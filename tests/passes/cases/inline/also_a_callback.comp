#version 450
// A function that computes an address is inlined there, and stays for the reduction that names it.
// expect: loads==1 inline.inlined-for-reuse
#extension GL_NV_cooperative_matrix2 : require
#include "common.glsl"

float add(const in float a, const in float b) { return a + b; }

void main() {
  Tile a, b, sums;
  LOAD(a, src, uint(add(src[3], src[3]))); LOAD(b, src, uint(add(src[3], src[3])));
  coopMatReduceNV(sums, a + b, gl_CooperativeMatrixReduceRowNV, add);
  OUTPUT(sums, 0);
}
