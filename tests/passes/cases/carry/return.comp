#version 450
// A return from the loop stores the tile too.
// flags: --assume-in-bounds
// expect: loop_loads==0 carry.tile-carried
#include "common.glsl"

void main() {
  uint mine = gl_SubgroupID * 64;
  for (uint k = 0; k < five; k++) {
    Tile sum; LOAD(sum, dst, mine);
    STORE(sum + sum, dst, mine);
    if (k == one + gl_SubgroupID * 9) return;
  }
  OUTPUT((Tile(1.0)), 1);
}
