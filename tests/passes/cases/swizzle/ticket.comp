#version 450
// flags: --coopt-swizzle=2
// expect: unchanged swizzle.may-rely-on-order
#include "../product.glsl"

layout(binding = 2) buffer Cells { uint cells[]; };

void main() {
  const uint slot = (gl_WorkGroupID.z * gl_NumWorkGroups.y + gl_WorkGroupID.y) * gl_NumWorkGroups.x + gl_WorkGroupID.x;
  Tile tile;
  LOAD(tile, src, slot * 8);
  OUTPUT(tile, slot);
  dst[4096 + slot * 16 + lane] = float(atomicAdd(cells[0], 1));
}
