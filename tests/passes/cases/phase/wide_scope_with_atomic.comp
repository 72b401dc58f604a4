#version 450
// With an atomic to wait on, a barrier of queue-family memory scope can acquire other workgroups'
// writes.
// expect: loads==2 number.may-synchronize
#include "common.glsl"

layout(binding = 2) queuefamilycoherent buffer Aux { uint flag, padding[3]; float aux[]; };

void main() {
  Tile a, b; LOAD(a, aux, 0);
  atomicLoad(flag, gl_ScopeQueueFamily, 0, gl_SemanticsRelaxed);
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer,
      gl_SemanticsAcquireRelease);
  LOAD(b, aux, 0); OUTPUT(a + b, 0);
}
