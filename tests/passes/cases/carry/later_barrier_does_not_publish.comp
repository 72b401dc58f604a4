#version 450
// The barrier after the loop orders the store, but only the one in the loop publishes it.
// flags: --assume-in-bounds
// expect: carry.tile-carried barriers==3
#include "common.glsl"

layout(binding = 2) nonprivate buffer Work { float work[]; };

void main() {
  uint mine = gl_SubgroupID * 64;
  Tile t;
  for (uint k = 0; k < five; k++) {
    LOAD(t, src, k * 64);
    STORE(t, work, mine);
    controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsBuffer,
                   gl_SemanticsAcquireRelease | gl_SemanticsMakeAvailable | gl_SemanticsMakeVisible);
  }
  controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsBuffer,
                 gl_SemanticsAcquireRelease);
  coopMatLoad(t, work, mine, 8, COLUMNS);
  OUTPUT(t, 0);
}
