#version 450
// The callee's callee writes the tile.
// flags: --coopt-promote --coopt-number
// expect: loads==2 number.may-be-overwritten
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };
void inner() { aux[gl_SubgroupID * 64 + gl_SubgroupInvocationID] = -1.0; }
void outer() { inner(); }

void main() {
  uint mine = gl_SubgroupID * 64;
  Tile a, b; LOAD(a, aux, mine);
  outer();
  LOAD(b, aux, mine); OUTPUT(a, 0); OUTPUT(b, 1);
}
