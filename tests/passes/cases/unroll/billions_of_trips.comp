#version 450
// Counting the trips gives up in time.
// expect: variables==1 loops==1 unroll.growth-limit
#include "common.glsl"

void main() {
  Tile t[2] = {Tile(1.0), Tile(2.0)};
  for (uint k = 0; k < 4000000000u; k++) {
    t[k & 1] = t[0] + t[1];
    if (k == three) break;
  }
  OUTPUT(t[1], 0);
}
