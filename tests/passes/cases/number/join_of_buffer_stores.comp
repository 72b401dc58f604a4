#version 450
// Robust access may have discarded either store.
// expect: loads==1 !number.load-joined
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };

void main() {
  uint mine = gl_SubgroupID * 64;
  if (one > 0) STORE(Tile(1.0), aux, mine); else STORE(Tile(2.0), aux, mine);
  subgroupBarrier();
  Tile t; LOAD(t, aux, mine); OUTPUT(t, 0);
}
