#version 450
// The same buffer is bound twice, and the flag says it may be.
// flags: --assume-bindings-alias
// expect: loads==2 number.may-be-overwritten
// execute: bind:2=0
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };

void main() {
  uint mine = gl_SubgroupID * 64;
  Tile a, b; LOAD(a, src, mine);
  STORE(a + a, aux, mine);
  LOAD(b, src, mine); OUTPUT(b, 0);
}
