#version 450
// The FENCE in the loop is the only acquire of the other subgroup's tile.
// expect: loop_loads==1 !hoist.load-hoisted
#include "common.glsl"

#define FENCE() controlBarrier(gl_ScopeSubgroup, gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease)
#define MEET() controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, 0, 0)
shared float stage[128];

void main() {
  Tile t, u;
  LOAD(t, src, gl_SubgroupID * 64);
  STORE(t, stage, gl_SubgroupID * 64);
  FENCE();
  MEET();
  for (uint i = 0; i < three; ++i) {
    FENCE();
    LOAD(u, stage, (1 - gl_SubgroupID) * 64);
    OUTPUT(u, i);
  }
}
