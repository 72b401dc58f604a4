#version 450
// The loop leaves between two stores of a trip.
// flags: --assume-in-bounds
// expect: loop_loads==0 loop_stores==0
#include "common.glsl"

void main() {
  uint mine = gl_SubgroupID * 64;
  for (uint k = 0; k < five; k++) {
    Tile sum; LOAD(sum, dst, mine);
    STORE(sum + sum, dst, mine);
    if (k == one + gl_SubgroupID * 9) break;
    STORE(sum * 3.0, dst, mine);
  }
}
