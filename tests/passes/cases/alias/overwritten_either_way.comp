#version 450
// Restrict would not help, so no remark suggests it.
// flags: --assume-bindings-alias
// expect: loads==2 number.may-be-overwritten !number.bindings-may-alias
// execute: bind:1=0
#include "common.glsl"

void main() {
  uint mine = gl_SubgroupID * 64;
  Tile a, b; LOAD(a, src, mine);
  OUTPUT(a, 2);
  STORE(a + a, src, mine + zero);
  OUTPUT(a, 3);
  LOAD(b, src, mine); OUTPUT(b, 4);
}
