#version 450
// Restrict sets a binding apart from all others.
// flags: --assume-bindings-alias
// expect: loads==1
#include "common.glsl"

layout(binding = 2) restrict buffer Aux { float aux[]; };

void main() {
  uint mine = gl_SubgroupID * 64;
  Tile a, b; LOAD(a, src, mine);
  STORE(a + a, aux, mine);
  LOAD(b, src, mine); OUTPUT(b, 0);
}
