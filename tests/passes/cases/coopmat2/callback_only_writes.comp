#version 450
// The second call writes again what was overwritten in between.
// expect: !number.operation-reused
#extension GL_NV_cooperative_matrix2 : require
#include "common.glsl"

float last;
float each(const in uint r, const in uint c, const in float x) { last = 2.0; return x; }

void main() {
  Tile t, a, b; LOAD(t, src, 0);
  coopMatPerElementNV(a, t, each);
  last = 1.0;
  coopMatPerElementNV(b, t, each);
  OUTPUT(a * b, 0);
  dst[512 + gl_LocalInvocationIndex] = last;
}
