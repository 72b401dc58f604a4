#version 450
// The two tiles are the left and right halves of the same rows.
// expect: loads==1 number.load-reused
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };

void main() {
  uint base = 1024 + gl_SubgroupID * 1024;
  Tile a, b;
  coopMatLoad(a, aux, base, 16, ROWS);
  subgroupBarrier();
  coopMatStore(-a, aux, base + 8, 16, ROWS);
  subgroupBarrier();
  coopMatLoad(b, aux, base, 16, ROWS);
  OUTPUT(a, 0); OUTPUT(b, 1);
}
