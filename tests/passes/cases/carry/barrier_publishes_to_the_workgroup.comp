#version 450
// The subgroup's barrier in the loop publishes the tile to the whole workgroup.
// flags: --assume-in-bounds
// expect: !carry.tile-carried carry.may-synchronize
#include "common.glsl"

layout(binding = 2) nonprivate buffer Work { float work[]; };

void main() {
  Tile t;
  for (uint k = 0; k < five; k++) {
    LOAD(t, src, k * 64);
    STORE(t, work, gl_SubgroupID * 64);
    controlBarrier(gl_ScopeSubgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer,
                   gl_SemanticsAcquireRelease | gl_SemanticsMakeAvailable);
  }
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer,
                 gl_SemanticsAcquireRelease | gl_SemanticsMakeVisible);
  LOAD(t, work, (1 - gl_SubgroupID) * 64);
  OUTPUT(t, 0);
}
