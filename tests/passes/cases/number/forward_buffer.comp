#version 450
// Robust buffer access might discard the store.
// expect: loads==2 number.may-be-out-of-bounds
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };

void main() {
  uint mine = gl_SubgroupID * 64;
  Tile a, b; LOAD(a, src, 0);
  STORE(a, aux, mine);
  subgroupBarrier();
  LOAD(b, aux, mine); OUTPUT(b, 0);
}
