#version 450
// The write is in the other arm, which cannot reach the second load.
// expect: loads==1
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };

void main() {
  uint mine = gl_SubgroupID * 64;
  Tile a, b; LOAD(a, aux, mine);
  if (gl_SubgroupID == 0) {
    STORE(a + a, aux, mine);
  } else {
    LOAD(b, aux, mine); OUTPUT(b, 0);
  }
}
