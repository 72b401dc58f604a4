#version 450
// The stores end where the tile starts, and start where it ends.
// expect: loads==1 number.load-reused
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };

void main() {
  uint base = 1024 + gl_SubgroupID * 1024;
  Tile a, b;
  LOAD(a, aux, base);
  subgroupBarrier();
  STORE(-a, aux, base - 64); STORE(-a, aux, base + 64);
  subgroupBarrier();
  LOAD(b, aux, base);
  OUTPUT(a, 0); OUTPUT(b, 1);
}
