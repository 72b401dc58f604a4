#version 450
// One subgroup overwrites its tile only after the other has read it.
// expect: !dead-stores.store-overwritten
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };
shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  STORE(Tile(1.0), slots, mine);
  barrier();
  if (gl_SubgroupID == 0) { Tile t; LOAD(t, slots, 64); OUTPUT(t, 0); }
  barrier();
  STORE(Tile(2.0), slots, mine);
  barrier();
  aux[gl_LocalInvocationIndex] = slots[gl_LocalInvocationIndex * 8];
}
