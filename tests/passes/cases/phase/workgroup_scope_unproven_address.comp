#version 450
// Nothing proves that all who hold the tile mean the same `at`.
// expect: loads==2
// only-simulated: lavapipe has no matrices of workgroup scope
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };

void main() {
  uint at = gl_SubgroupID / 2 * 64;
  coopmat<float, gl_ScopeWorkgroup, 8, 8, gl_MatrixUseAccumulator> a, b;
  LOAD(a, aux, at);
  aux[at + 64] = 1.0;
  LOAD(b, aux, at); STORE(a + b, dst, 0);
}
