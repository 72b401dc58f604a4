#version 450
// Copying memory is allowed in divergent flow, where loading a matrix is not.
// expect: variables==2 promote.address-escapes
// not-run: lavapipe refuses OpCopyMemory of a matrix
// patch: %\w+ = OpLoad %\w+ %from\s+OpStore %to %\w+ => OpCopyMemory %to %from
#include "common.glsl"

void main() {
  Tile from, to; LOAD(from, src, 0); LOAD(to, src, 64);
  if (gl_SubgroupInvocationID < 3) to = from;
  OUTPUT(to, 0);
}
