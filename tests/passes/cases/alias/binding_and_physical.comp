#version 450
// The tile is read through its address, and written through its binding.
// expect: loads==2 number.may-be-overwritten
// execute: address:16=2
#include "../physical.glsl"

layout(binding = 2) buffer Aux { float aux[]; };

void main() {
  uint mine = gl_SubgroupID * 64;
  Tile a, b; LOAD(a, first.at, mine);
  subgroupBarrier();
  STORE(a + a, aux, mine);
  subgroupBarrier();
  LOAD(b, first.at, mine); OUTPUT(b, 0);
}
