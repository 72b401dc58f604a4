#version 450
// What one subgroup acquired before the first load, the barrier hands to the other.
// expect: loads==2 number.earlier-write-unordered
#include "common.glsl"

layout(binding = 2) queuefamilycoherent buffer Aux { float aux[]; };

void main() {
  memoryBarrierBuffer();
  Tile a, b; LOAD(a, aux, 0);
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
  LOAD(b, aux, 0); OUTPUT(a + b, 0);
}
