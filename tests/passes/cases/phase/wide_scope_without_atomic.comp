#version 450
// With nothing to wait on, it cannot.
// expect: loads==1
#include "common.glsl"

layout(binding = 2) queuefamilycoherent buffer Aux { float aux[]; };

void main() {
  Tile a, b; LOAD(a, aux, 0);
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer,
      gl_SemanticsAcquireRelease);
  LOAD(b, aux, 0); OUTPUT(a + b, 0);
}
