#version 450
// The other two built-ins are added.
// flags: --coopt-swizzle=2
// expect: swizzle.workgroups-reordered
// execute: groups:x=3 groups:y=5
#include "../product.glsl"

#extension GL_KHR_shader_subgroup_ballot : require

void main() {
  const uint slot = subgroupBroadcastFirst(gl_GlobalInvocationID.y * 3 + gl_GlobalInvocationID.x / 16);
  Tile tile;
  LOAD(tile, src, slot * 8);
  OUTPUT(tile, slot);
}
