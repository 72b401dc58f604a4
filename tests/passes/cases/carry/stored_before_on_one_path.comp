#version 450
// A store that may not have run supplies no first value.
// expect: loads==2 loop_loads==0
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  STAGE(slots, 256);
  if (zero > 0) STORE(Tile(1.0), slots, mine);
  subgroupBarrier();
  Tile sum;
  for (uint k = 0; k < three; k++) { LOAD(sum, slots, mine); STORE(sum + sum, slots, mine); }
  barrier();
  Tile t; LOAD(t, slots, mine); OUTPUT(t, 0);
}
