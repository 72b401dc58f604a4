#version 450
// barrier() does not order buffers, so only the later barrier publishes the write.
// expect: loads==2 number.earlier-write-unordered
#include "common.glsl"

layout(binding = 2) workgroupcoherent buffer Aux { float aux[]; };

void main() {
  Tile a, b;
  aux[gl_LocalInvocationIndex] = -1.0;
  barrier();
  LOAD(a, aux, 0);
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer,
      gl_SemanticsAcquireRelease);
  LOAD(b, aux, 0); OUTPUT(b, 0);
  if (zero == 1) OUTPUT(a, 1);
}
