#version 450
// With an unknown stride, the tile may reach anywhere.
// expect: loads==2 number.may-be-overwritten
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };

void main() {
  uint base = 1024 + gl_SubgroupID * 1024;
  Tile a, b;
  coopMatLoad(a, aux, base, 64 * one, ROWS);
  subgroupBarrier();
  STORE(-a, aux, base + 256);
  subgroupBarrier();
  coopMatLoad(b, aux, base, 64 * one, ROWS);
  OUTPUT(a, 0); OUTPUT(b, 1);
}
