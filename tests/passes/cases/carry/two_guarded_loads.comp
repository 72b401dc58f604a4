#version 450
// Either load may be the first, so neither guard will do.
// expect: loop_loads==2 carry.not-sure-to-run
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  STAGE(slots, 256);
  Tile sum;
  for (uint k = 0; k < three; k++) {
    if (one > 0) { LOAD(sum, slots, mine); STORE(sum + sum, slots, mine); }
    if (zero > 0) { LOAD(sum, slots, mine); STORE(sum * sum, slots, mine); }
  }
  barrier();
  Tile t; LOAD(t, slots, mine); OUTPUT(t, 0);
}
