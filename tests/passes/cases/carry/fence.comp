#version 450
// A release in the loop may publish each trip's tile.
// flags: --assume-in-bounds
// expect: loop_stores==1 carry.may-synchronize
#include "common.glsl"

void main() {
  uint mine = gl_SubgroupID * 64;
  for (uint k = 0; k < three; k++) {
    Tile sum; LOAD(sum, dst, mine); STORE(sum + sum, dst, mine);
    memoryBarrierBuffer();
  }
}
