#version 450
// Adding a huge offset wraps back into the tile.
// expect: loads==2 number.may-be-overwritten
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };

void main() {
  uint base = 1024 + gl_SubgroupID * 1024;
  Tile a, b;
  LOAD(a, aux, base);
  subgroupBarrier();
  STORE(-a, aux, base + 0xFFFFFFF8u);
  subgroupBarrier();
  LOAD(b, aux, base);
  OUTPUT(a, 0); OUTPUT(b, 1);
}
