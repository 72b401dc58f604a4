#version 450
// The default shape would end before the write, but the shape can change.
// expect: loads==2 number.may-be-overwritten
// execute: spec:0=16
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };
layout(constant_id = 0) const uint HEIGHT = 8;

void main() {
  uint mine = gl_SubgroupID * 64;
  coopmat<float, gl_ScopeSubgroup, HEIGHT, 8, gl_MatrixUseAccumulator> a, b;
  LOAD(a, aux, 0);
  barrier();
  aux[64 + gl_LocalInvocationIndex] = -1.0;
  barrier();
  LOAD(b, aux, 0); STORE(b - a, dst, 2 * mine);
}
