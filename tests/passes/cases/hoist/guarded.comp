#version 450
// The loop runs no trip in one subgroup.
// expect: loop_loads==0 hoist.load-hoisted
#include "common.glsl"

void main() {
  Tile sum = Tile(1.0);
  for (uint k = 0; k < three * gl_SubgroupID; k++) { Tile t; LOAD(t, src, 64); sum = sum + t; }
  OUTPUT(sum, 0);
}
