#version 450
// A subgroup barrier orders no other subgroup, so only this one's write counts.
// expect: loads==1
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };

void main() {
  uint mine = gl_SubgroupID * 64;
  Tile a, b; LOAD(a, aux, mine * three);
  subgroupBarrier();
  STORE(a + a, aux, mine * three + 64);
  subgroupBarrier();
  LOAD(b, aux, mine * three); OUTPUT(b, 0);
}
