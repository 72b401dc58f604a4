#version 450
// With <=, it reaches the first element.
// expect: loads==2 number.may-be-overwritten
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };

void main() {
  uint base = 1024 + gl_SubgroupID * 1024;
  Tile a, b;
  LOAD(a, aux, base);
  subgroupBarrier();
  uint i = five ^ gl_LocalInvocationIndex;
  if (i <= 8) aux[base - 8 + i] = -1.0;
  subgroupBarrier();
  LOAD(b, aux, base);
  OUTPUT(a, 0); OUTPUT(b, 1);
}
