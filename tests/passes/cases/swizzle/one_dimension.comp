#version 450
// flags: --coopt-swizzle=2
// expect: unchanged swizzle.one-dimensional
#include "../product.glsl"

void main() {
  const uint slot = gl_WorkGroupID.x;
  Tile tile;
  LOAD(tile, src, slot * 8);
  OUTPUT(tile, slot);
}
