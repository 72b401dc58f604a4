#version 450
// A pure callback lets equal operations merge, and leave a loop.
// expect: number.operation-reused hoist.operation-hoisted
#extension GL_NV_cooperative_matrix2 : require
#include "common.glsl"

float shift(const in uint r, const in uint c, const in float x) { return x + float(r); }

void main() {
  Tile t, a, b; LOAD(t, src, 0);
  for (uint k = 0; k < three; k++) {
    coopMatPerElementNV(a, t, shift); coopMatPerElementNV(b, t, shift);
    OUTPUT(a * b, k);
  }
}
