#version 450
// The store starts in a gap, but its stride leads it into a row.
// expect: loads==2 number.may-be-overwritten
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };

void main() {
  uint base = 1024 + gl_SubgroupID * 1024;
  Tile a, b;
  coopMatLoad(a, aux, base, 16, ROWS);
  subgroupBarrier();
  coopMatStore(-a, aux, base + 8, 24, ROWS);
  subgroupBarrier();
  coopMatLoad(b, aux, base, 16, ROWS);
  OUTPUT(a, 0); OUTPUT(b, 1);
}
