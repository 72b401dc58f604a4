#version 450
// Both arms load the tile, but one then changes part of it.
// expect: loads==3 !number.load-joined
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };

void main() {
  uint mine = gl_SubgroupID * 64;
  Tile a, b;
  if (gl_SubgroupID == 0) { LOAD(a, aux, mine); OUTPUT(a, 1); }
  else { LOAD(a, aux, mine); OUTPUT(a, 2); aux[mine + gl_SubgroupInvocationID] = 1.0; }
  subgroupBarrier();
  LOAD(b, aux, mine); OUTPUT(b, 0);
}
