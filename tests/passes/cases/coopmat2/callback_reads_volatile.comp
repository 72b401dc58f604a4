#version 450
// Each call must make its own Volatile loads.
// expect: !number.operation-reused
#extension GL_NV_cooperative_matrix2 : require
#include "common.glsl"

layout(binding = 2) volatile buffer Aux { float aux[]; };
float each(const in uint r, const in uint c, const in float x) { return x + aux[0]; }

void main() {
  Tile t, a, b; LOAD(t, src, 0);
  coopMatPerElementNV(a, t, each);
  coopMatPerElementNV(b, t, each);
  OUTPUT(a * b, 0);
}
