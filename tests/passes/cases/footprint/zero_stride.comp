#version 450
// A load with stride 0 reads one row.
// expect: loads==1 number.load-reused
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };

void main() {
  uint base = 1024 + gl_SubgroupID * 1024;
  Tile a, b;
  coopMatLoad(a, aux, base, 0, ROWS);
  subgroupBarrier();
  STORE(-a, aux, base + 8);
  subgroupBarrier();
  coopMatLoad(b, aux, base, 0, ROWS);
  OUTPUT(a, 0); OUTPUT(b, 1);
}
