#version 450
// The same buffer is bound twice, as it may be by default.
// flags: --assume-bindings-alias
// expect: loads==2 number.bindings-may-alias
// execute: bind:2=0
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };

void main() {
  uint mine = gl_SubgroupID * 64;
  Tile a, b; LOAD(a, src, mine);
  STORE(a + a, aux, mine);
  LOAD(b, src, mine); OUTPUT(b, 0);
}
