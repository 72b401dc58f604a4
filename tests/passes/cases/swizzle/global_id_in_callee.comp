#version 450
// Both kinds of id must change together.
// flags: --coopt-swizzle=2
// expect: swizzle.workgroups-reordered
// execute: groups:x=3 groups:y=5
#include "../product.glsl"

uint place() { return gl_GlobalInvocationID.y * 100 + gl_GlobalInvocationID.x; }

void main() {
  const uint slot = (gl_WorkGroupID.z * gl_NumWorkGroups.y + gl_WorkGroupID.y) * gl_NumWorkGroups.x + gl_WorkGroupID.x;
  Tile tile;
  LOAD(tile, src, slot * 8);
  OUTPUT(tile, slot);
  dst[4096 + slot * 16 + lane] = float(place());
}
