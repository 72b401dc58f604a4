#version 450
// Condition 1: another subgroup writes the tile between the loads, though its address differs from
// its own tile's.
// expect: loads==2 number.shared-with-other-subgroups
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  STAGE(slots, 256);
  Tile a, b; LOAD(a, slots, mine);
  barrier();
  STORE(a + a, slots, mine + 64);
  barrier();
  LOAD(b, slots, mine); OUTPUT(b, 0);
}
