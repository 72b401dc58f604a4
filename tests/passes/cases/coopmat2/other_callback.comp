#version 450
// Two callbacks are two operations.
// expect: !number.operation-reused
#extension GL_NV_cooperative_matrix2 : require
#include "common.glsl"

float byRow(const in uint r, const in uint c, const in float x) { return x + float(r); }
float byColumn(const in uint r, const in uint c, const in float x) { return x + float(c); }

void main() {
  Tile t, a, b; LOAD(t, src, 0);
  coopMatPerElementNV(a, t, byRow); coopMatPerElementNV(b, t, byColumn);
  OUTPUT(a, 0); OUTPUT(b, 1);
}
