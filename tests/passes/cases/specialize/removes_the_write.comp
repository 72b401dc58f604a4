#version 450
// The store that stood in the way was under the constant.
// flags: --spec=0=0
// expect: loads==1
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };
layout(constant_id = 0) const bool WRITES = true;

void main() {
  uint mine = gl_SubgroupID * 64;
  Tile a, b; LOAD(a, aux, mine);
  if (WRITES) aux[mine + gl_SubgroupInvocationID] = 0.0;
  LOAD(b, aux, mine); OUTPUT(a + b, 0);
}
