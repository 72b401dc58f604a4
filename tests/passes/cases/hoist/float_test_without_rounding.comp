#version 450
// The test compares floats that are computed once, before the loop.
// expect: loop_loads==0
#include "common.glsl"

void main() {
  Tile sum = Tile(0.0), tile;
  float bound = pow(2.0, float(three));
  for (float left = src[0]; left < bound; left += 1.0) {
    LOAD(tile, src, zero * 64);
    sum = sum + tile;
  }
  OUTPUT(sum, 0);
}
