#version 450
// The return leaves both loops.
// flags: --assume-in-bounds
// expect: loop_loads==0 carry.tile-carried
#include "common.glsl"

void main() {
  uint mine = gl_SubgroupID * 64;
  for (uint i = 0; i < three; i++) {
    for (uint k = 0; k < three; k++) {
      Tile sum; LOAD(sum, dst, mine);
      OUTPUT(sum + sum, 0);
      if (i + k == three + gl_SubgroupID * 9) return;
    }
  }
}
