#version 450
// The offset looks as if it were at least 64, but the product wraps.
// expect: loads==2 number.may-be-overwritten
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };

void main() {
  uint base = 1024 + gl_SubgroupID * 1024;
  Tile a, b;
  LOAD(a, aux, base);
  subgroupBarrier();
  STORE(-a, aux, base + 64 + (zero - 1) * 64);
  subgroupBarrier();
  LOAD(b, aux, base);
  OUTPUT(a, 0); OUTPUT(b, 1);
}
