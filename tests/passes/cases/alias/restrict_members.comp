#version 450
// Some front ends say Restrict of each member, and not of the variable.
// flags: --assume-bindings-alias
// expect: loads==1
#include "common.glsl"

layout(binding = 2) buffer Aux { restrict float aux[]; };

void main() {
  uint mine = gl_SubgroupID * 64;
  Tile a, b; LOAD(a, src, mine);
  STORE(a + a, aux, mine);
  LOAD(b, src, mine); OUTPUT(b, 0);
}
