#version 450
// The rows of the store may overlap.
// expect: loads==2 number.lines-may-overlap
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  Tile a, b; LOAD(a, src, 0);
  coopMatStore(a, slots, mine, three + five, ROWS);
  subgroupBarrier();
  coopMatLoad(b, slots, mine, three + five, ROWS); OUTPUT(b, 0);
}
