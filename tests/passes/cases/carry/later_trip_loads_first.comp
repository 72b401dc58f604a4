#version 450
// No guard tells whether the tile will be loaded.
// flags: --assume-in-bounds
// expect: loop_loads==1 loop_stores==1 carry.not-sure-to-run
#include "common.glsl"

void main() {
  uint mine = gl_SubgroupID * 64;
  for (uint k = 0; k < three; k++) {
    if (k >= one) { Tile sum; LOAD(sum, dst, mine); STORE(sum + sum, dst, mine); }
  }
}
