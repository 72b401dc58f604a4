#version 450
// The rows of the store do overlap.
// expect: loads==1 number.lines-may-overlap
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  Tile b;
  coopMatStore(Tile(2.0), slots, mine, 4, ROWS);
  subgroupBarrier();
  coopMatLoad(b, slots, mine, 4, ROWS); OUTPUT(b, 0);
}
