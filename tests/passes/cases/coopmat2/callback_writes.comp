#version 450
// An operation whose callback writes stays, though its result is unused.
// expect: !cleanup.dead-operation
#extension GL_NV_cooperative_matrix2 : require
#include "common.glsl"

float save(const in uint r, const in uint c, const in float x) {
  dst[gl_SubgroupID * 64 + r * 8 + c] = x;
  return x;
}

void main() {
  Tile t, unused; LOAD(t, src, 0);
  coopMatPerElementNV(unused, t, save);
}
