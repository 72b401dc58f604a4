#version 450
// The same, with the fence in a caller.
// flags: --coopt-promote --coopt-number
// expect: loads==2 number.earlier-write-unordered
#include "common.glsl"

layout(binding = 2) queuefamilycoherent buffer Aux { float aux[]; };

void twice() {
  Tile a, b; LOAD(a, aux, 0);
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
  LOAD(b, aux, 0); OUTPUT(a + b, 0);
}

void main() { memoryBarrierBuffer(); twice(); }
