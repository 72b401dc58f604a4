#version 450
// Every path has loaded or stored the tile.
// expect: loads==1 number.load-joined
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  Tile a, b;
  STAGE(slots, 128);
  if (gl_SubgroupID == 0) { LOAD(a, slots, mine); OUTPUT(a, 1); }
  else STORE(Tile(7.0), slots, mine);
  subgroupBarrier();
  LOAD(b, slots, mine); OUTPUT(b, 0);
}
