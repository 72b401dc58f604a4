#version 450
// The accesses to `work` are only NonPrivatePointer, so it is the barrier in the loop, with
// MakeAvailable and MakeVisible (semantics 24648), that brings the stored tile to the last load. A
// barrier with those semantics must still stand between every such store and that load.
// flags: --assume-in-bounds
// expect: carry.tile-carried loop_stores==0 barriers==2
// has: OpCooperativeMatrixStoreKHR[^\n]*\n([^\n]*(OpBranch|OpLabel)[^\n]*\n)* *OpControlBarrier %\w+ %\w+ %uint_24648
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
  coopMatLoad(t, work, mine, 8, COLUMNS);
  OUTPUT(t, 0);
}
