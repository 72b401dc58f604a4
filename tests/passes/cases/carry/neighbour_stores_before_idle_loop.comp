#version 450
// The loop stores nothing, so a store after it would undo what the other subgroup wrote.
// expect: loop_stores==1 carry.not-sure-to-run
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  STORE(Tile(1.0), slots, mine);
  barrier();
  if (gl_SubgroupID == 0) STORE(Tile(7.0), slots, 64);
  for (uint k = 0; k < three; k++) {
    if (k == five) { Tile sum; LOAD(sum, slots, mine); STORE(sum + sum, slots, mine); }
  }
  barrier();
  Tile t; LOAD(t, slots, mine); OUTPUT(t, 0);
}
