#version 450
// The write follows the second load, but precedes its next trip.
// expect: loads==2 loop_loads==1 number.may-be-overwritten
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };

void main() {
  uint mine = gl_SubgroupID * 64;
  Tile a, b; LOAD(a, aux, mine);
  for (uint k = 0; k < three; k++) {
    LOAD(b, aux, mine);
    OUTPUT(a + b, k);
    subgroupBarrier();
    aux[mine + gl_SubgroupInvocationID] = float(k);
    subgroupBarrier();
  }
}
