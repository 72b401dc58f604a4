#version 450
// The callback reads a Private variable that changes.
// expect: number.callback-effects hoist.callback-effects !number.operation-reused !hoist.operation-hoisted
#extension GL_NV_cooperative_matrix2 : require
#include "common.glsl"

float bias = 1.0;
float shift(const in uint r, const in uint c, const in float x) { return x + bias; }

void main() {
  Tile t, a, b; LOAD(t, src, 0);
  for (uint k = 0; k < three; k++) {
    coopMatPerElementNV(a, t, shift);
    bias += 1.0;
    coopMatPerElementNV(b, t, shift);
    OUTPUT(a * b, k);
  }
}
