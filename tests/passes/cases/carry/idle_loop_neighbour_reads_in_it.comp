#version 450
// The neighbor reads the tile in a loop that stores nothing, so the last store needs its test.
// expect: carry.tile-carried OpBranchConditional==4
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  STAGE(slots, 256);
  STORE(Tile(1.0), slots, mine);
  barrier();
  for (uint k = 0; k < three; k++) {
    if (k == five) STORE(Tile(2.0), slots, mine);
    dst[512 + gl_LocalInvocationIndex] = slots[mine + 64];
  }
  barrier();
  Tile t; LOAD(t, slots, mine); OUTPUT(t, 0);
}
