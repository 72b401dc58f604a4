#version 450
// The tile is stored in each trip, and once more before a return.
// flags: --assume-in-bounds
// expect: loop_loads==0 carry.tile-carried
#include "common.glsl"

void main() {
  uint mine = gl_SubgroupID * 64;
  for (uint k = 0; k < five; k++) {
    Tile sum; LOAD(sum, dst, mine);
    if (k == one + gl_SubgroupID * 9) { OUTPUT(-sum, 0); return; }
    OUTPUT(sum + sum, 0);
  }
}
