#version 450
// Only the subgroup that writes also reads, so no workgroup barrier has to order shared memory.
// expect: !sequences.sequence-preloaded
#include "common.glsl"

shared float stage[256];
layout(constant_id = 0) const uint N = 2;

void main() {
  if (gl_SubgroupID == 0) {
    for (uint s = gl_SubgroupInvocationID; s < 128; s += 8) stage[s] = src[s];
  }
  controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
  Tile sum = Tile(1.0);
  for (uint i = 0; i < three; i++) {
    if (i == zero || gl_SubgroupID != 0) continue;
    for (uint j = 0; j < N; j++) { Tile t; LOAD(t, stage, j * 64); sum = sum * 0.5 + t; }
  }
  OUTPUT(sum, 0);
}
