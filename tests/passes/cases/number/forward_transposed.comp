#version 450
// Another layout makes the round trip a transpose.
// expect: loads==2 stores==2 !number.store-forwarded
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  Tile a, b; LOAD(a, src, 0);
  STORE(a, slots, mine);
  subgroupBarrier();
  coopMatLoad(b, slots, mine, 8, COLUMNS); OUTPUT(b, 0);
}
