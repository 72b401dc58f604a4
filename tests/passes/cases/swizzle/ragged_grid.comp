#version 450
// flags: --coopt-swizzle=2
// expect: swizzle.workgroups-reordered
// execute: groups:x=3 groups:y=5
// execute: groups:x=4 groups:y=1
// execute: groups:x=2 groups:y=3 groups:z=2
#include "../product.glsl"

void main() {
  const uint slot = (gl_WorkGroupID.z * gl_NumWorkGroups.y + gl_WorkGroupID.y) * gl_NumWorkGroups.x + gl_WorkGroupID.x;
  Tile tile;
  LOAD(tile, src, slot * 8);
  OUTPUT(tile, slot);
}
