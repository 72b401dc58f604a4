#version 450
// Other subgroups' invocations hold part of the tile, so their writes count without a barrier.
// expect: loads==2
// only-simulated: lavapipe has no matrices of workgroup scope
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };

void main() {
  uint mine = gl_SubgroupID * 64;
  coopmat<float, gl_ScopeWorkgroup, 8, 8, gl_MatrixUseAccumulator> a, b;
  LOAD(a, aux, 0);
  aux[mine + 63] = 1.0;
  LOAD(b, aux, 0); STORE(a + b, dst, 0);
}
