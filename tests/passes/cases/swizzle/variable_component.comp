#version 450
// flags: --coopt-swizzle=2
// expect: unchanged swizzle.other-use
#include "../product.glsl"

void main() {
  const uint slot = (gl_WorkGroupID.z * gl_NumWorkGroups.y + gl_WorkGroupID.y) * gl_NumWorkGroups.x + gl_WorkGroupID.x;
  Tile tile;
  LOAD(tile, src, slot * 8);
  OUTPUT(tile, slot);
  dst[4096 + slot] = float(gl_WorkGroupID[one]);
}
