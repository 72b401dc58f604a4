#version 450
// An accumulator in a buffer; one subgroup runs no trip, and must store nothing.
// flags: --assume-in-bounds
// expect: loop_loads==1 loop_stores==0 carry.tile-carried
#include "common.glsl"

void main() {
  uint mine = gl_SubgroupID * 64;
  for (uint k = 0; k < three * gl_SubgroupID; k++) {
    Tile sum, t; LOAD(sum, dst, mine); LOAD(t, src, k * 64);
    STORE(sum + t, dst, mine);
  }
}
