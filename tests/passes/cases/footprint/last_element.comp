#version 450
// The write is to the last element of the last row.
// expect: loads==2 number.may-be-overwritten
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };

void main() {
  uint base = 1024 + gl_SubgroupID * 1024;
  Tile a, b;
  LOAD(a, aux, base);
  subgroupBarrier();
  if (subgroupElect()) aux[base + 63] = -1.0;
  subgroupBarrier();
  LOAD(b, aux, base);
  OUTPUT(a, 0); OUTPUT(b, 1);
}
