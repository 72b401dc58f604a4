#version 450
// Only the second barrier makes the writes visible, so the first load may miss them.
// expect: loads==2 number.earlier-write-unordered
#include "common.glsl"

layout(binding = 2) nonprivate buffer Work { float work[]; };

void main() {
  for (uint s = gl_LocalInvocationIndex; s < 64; s += 16) work[s] = src[s];
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer,
                 gl_SemanticsAcquireRelease);
  Tile a, b;
  LOAD(a, work, 0);
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer,
                 gl_SemanticsAcquireRelease | gl_SemanticsMakeAvailable | gl_SemanticsMakeVisible);
  LOAD(b, work, 0);
  OUTPUT(a + b, 0);
}
