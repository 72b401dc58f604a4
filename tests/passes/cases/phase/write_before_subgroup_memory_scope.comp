#version 450
// All meet at the first barrier, but it orders memory only within each subgroup.
// expect: loads==2 number.earlier-write-unordered
#include "common.glsl"

shared float slots[256];

void main() {
  STORE(Tile(1.0), slots, gl_SubgroupID * 64);
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeSubgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
  Tile a, b; LOAD(a, slots, 0);
  barrier();
  LOAD(b, slots, 0); OUTPUT(a + b, 0);
}
