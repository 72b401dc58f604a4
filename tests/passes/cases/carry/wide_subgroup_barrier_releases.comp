#version 450
// FENCE releases, MEET links, and FENCE acquires, with no atomic. The store must stay ahead.
// expect: loop_stores==1 !carry.tile-carried
#include "common.glsl"

#define FENCE() controlBarrier(gl_ScopeSubgroup, gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease)
#define MEET() controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, 0, 0)
shared float stage[128];

void main() {
  Tile t, u;
  for (uint i = 0; i < three; ++i) {
    LOAD(t, src, i * 128 + gl_SubgroupID * 64);
    STORE(t, stage, gl_SubgroupID * 64);
    FENCE();
  }
  MEET();
  FENCE();
  LOAD(u, stage, (1 - gl_SubgroupID) * 64);
  OUTPUT(u, 0);
}
