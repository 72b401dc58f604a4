#version 450
// One path keeps the loaded tile, the other stores a new one.
// expect: loads==1 number.load-joined
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  STAGE(slots, 128);
  Tile a, b; LOAD(a, slots, mine);
  subgroupBarrier();
  if (gl_SubgroupID == 0) STORE(a + a, slots, mine);
  subgroupBarrier();
  LOAD(b, slots, mine); OUTPUT(b, 0);
}
