#version 450
// The tile changes between the two guards.
// expect: loads==2 number.may-be-overwritten
#include "common.glsl"

void main() {
  Tile sum = Tile(1.0), t;
  if (one != 0) { LOAD(t, dst, gl_SubgroupID * 64); sum = sum + t; }
  coopMatStore(sum, dst, gl_SubgroupID * 64, 8, COLUMNS);
  subgroupBarrier();
  if (one != 0) { LOAD(t, dst, gl_SubgroupID * 64); sum = sum * t; }
  OUTPUT(sum, 1);
}
