#version 450
// The neighbor may be past its own second store, and read our first.
// expect: !dead-stores.store-overwritten
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  STORE(Tile(1.0), slots, mine);
  barrier();
  STORE(Tile(1.0), slots, mine);
  dst[gl_LocalInvocationIndex] = slots[64 - mine];
}
