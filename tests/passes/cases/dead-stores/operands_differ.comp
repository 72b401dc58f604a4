#version 450
// Only the first store makes the tile available.
// expect: !dead-stores.store-overwritten
// patch: (OpLoad %\w+ %weak\n(.*\n)*?.*OpCooperativeMatrixStoreKHR \S+ \S+ \S+ \S+) .* => $1 NonPrivatePointer
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  Tile weak = Tile(2.0);
  STORE(Tile(1.0), slots, mine);
  STORE(weak, slots, mine);
  barrier();
  dst[gl_LocalInvocationIndex] = slots[mine];
}
