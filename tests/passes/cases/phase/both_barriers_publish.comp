#version 450
// The first barrier has made the writes visible already.
// expect: loads==1
#include "common.glsl"

layout(binding = 2) nonprivate buffer Work { float work[]; };

void main() {
  for (uint s = gl_LocalInvocationIndex; s < 64; s += 16) work[s] = src[s];
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer,
                 gl_SemanticsAcquireRelease | gl_SemanticsMakeAvailable | gl_SemanticsMakeVisible);
  Tile a, b;
  LOAD(a, work, 0);
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer,
                 gl_SemanticsAcquireRelease | gl_SemanticsMakeAvailable | gl_SemanticsMakeVisible);
  LOAD(b, work, 0);
  OUTPUT(a + b, 0);
}
