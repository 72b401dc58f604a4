#version 450
// A value outlives a loop that may end at any trip.
// expect: variables==0 loops==0
#include "common.glsl"

void main() {
  Tile t[3] = {Tile(1.0), Tile(2.0), Tile(3.0)};
  uint k = 0;
  for (; k < 3; k++) {
    t[k] = t[k] * 7.0;
    if (k == one + gl_SubgroupID * 9) break;
  }
  OUTPUT(t[0] + t[1] + t[2], k);
}
