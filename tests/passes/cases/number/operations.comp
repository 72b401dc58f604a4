#version 450
// Fills, conversions and products are numbered too.
// expect: number.operation-reused
#include "common.glsl"

#define Half coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>

void main() {
  Tile t; LOAD(t, src, 0);
  OUTPUT((Tile(Half(t)) * Tile(src[2])), 0);
  OUTPUT((Tile(Half(t)) * Tile(src[2])), 1);
}
