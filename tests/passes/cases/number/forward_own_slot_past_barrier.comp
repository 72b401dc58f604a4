#version 450
// A slot indexed by SubgroupId belongs to one subgroup.
// expect: loads==1 number.store-forwarded
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  Tile a, b; LOAD(a, src, mine);
  STORE(a, slots, mine);
  barrier();
  LOAD(b, slots, mine); OUTPUT(b, 0);
}
