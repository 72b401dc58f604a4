#version 450
// A plain load counts on the matrix load to make the memory visible.
// expect: loads==1 number.makes-memory-visible
// patch: (OpLoad %float %\w+) MakePointerVisible\S* %\w+ => $1 NonPrivatePointer
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };
shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  STORE(Tile(1.0), slots, mine);
  subgroupBarrier();
  Tile t; LOAD(t, slots, mine);
  OUTPUT(t, 0);
  aux[gl_LocalInvocationIndex] = slots[mine];
}
