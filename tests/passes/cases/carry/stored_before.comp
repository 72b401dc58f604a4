#version 450
// The store before the loop supplies the first value, so any trip may be the first.
// expect: loads==0 loop_stores==0 carry.tile-carried
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  STORE(Tile(src[2]), slots, mine);
  subgroupBarrier();
  Tile sum;
  for (uint k = 0; k < three; k++) {
    if (k >= one) { LOAD(sum, slots, mine); STORE(sum + sum, slots, mine); }
  }
  subgroupBarrier();
  LOAD(sum, slots, mine); OUTPUT(sum, 0);
}
