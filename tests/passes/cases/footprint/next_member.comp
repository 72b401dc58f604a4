#version 450
// The tile runs on from one member of a block into the next.
// expect: loads==2 number.may-be-overwritten
#include "common.glsl"

layout(binding = 2) coherent buffer Parts { float head[32], tail[]; };

void main() {
  Tile a, b; LOAD(a, head, 0);
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
  if (gl_LocalInvocationIndex == 0) tail[31] = -1.0;
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
  LOAD(b, head, 0); OUTPUT(a, 0); OUTPUT(b, 1);
}
