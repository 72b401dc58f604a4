#version 450
// The load goes, but a store to a buffer stays.
// flags: --assume-in-bounds
// expect: loads==1 stores==2 number.store-forwarded
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };

void main() {
  uint mine = gl_SubgroupID * 64;
  Tile a, b; LOAD(a, src, 0);
  STORE(a, aux, mine);
  subgroupBarrier();
  LOAD(b, aux, mine); OUTPUT(b, 0);
}
