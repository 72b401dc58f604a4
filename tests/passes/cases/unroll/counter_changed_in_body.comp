#version 450
// A branch steps the counter too, so constants do not decide the trips.
// expect: variables==1 loops==1
#include "common.glsl"

void main() {
  Tile t[4] = {Tile(1.0), Tile(2.0), Tile(3.0), Tile(4.0)};
  for (uint k = 0; k < 4; k++) {
    OUTPUT(t[k], k);
    if (k == gl_SubgroupID) k++;
  }
}
