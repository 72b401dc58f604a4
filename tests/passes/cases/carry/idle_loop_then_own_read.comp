#version 450
// The repeated store needs a barrier of its own before the elements are read.
// expect: carry.tile-carried barriers==4 OpBranchConditional==3
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  STAGE(slots, 256);
  STORE(Tile(1.0), slots, mine);
  barrier();
  for (uint k = 0; k < three; k++) {
    if (k == five) STORE(Tile(2.0), slots, mine);
  }
  dst[512 + gl_LocalInvocationIndex] = slots[mine];
  barrier();
  Tile t; LOAD(t, slots, mine); OUTPUT(t, 0);
}
