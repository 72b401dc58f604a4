#version 450
// A loop loads one tile on each trip, with a stride that a ternary of push constants chooses. The
// ternary becomes a branch and a phi, but it is invariant, so the load must leave the loop.
// expect: loop_loads==1 hoist.load-hoisted
#include "common.glsl"

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 0; k < three; k++) {
    Tile q, t;
    coopMatLoad(q, src, 1024, one != 0 ? three * 8 : five * 8, ROWS);
    LOAD(t, src, k * 64);
    sum = sum + q * t;
  }
  OUTPUT(sum, 0);
}
