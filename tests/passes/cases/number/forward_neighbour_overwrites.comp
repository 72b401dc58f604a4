#version 450
// Each subgroup then stores into the other's slot.
// expect: !number.store-forwarded
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  Tile a, b; LOAD(a, src, mine);
  STORE(a, slots, mine);
  barrier();
  STORE(a + a, slots, 64 - mine);
  barrier();
  LOAD(b, slots, mine); OUTPUT(b, 0);
}
