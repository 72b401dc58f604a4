#version 450
// The body is sure to run.
// expect: loop_loads==0
#include "common.glsl"

void main() {
  Tile sum = Tile(1.0);
  uint k = 0;
  do { Tile t; LOAD(t, src, 64); sum = sum + t; } while (++k < three * gl_SubgroupID);
  OUTPUT(sum, 0);
}
