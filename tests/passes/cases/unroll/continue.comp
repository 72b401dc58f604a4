#version 450
// A trip may skip its end.
// expect: variables==0 loops==0
#include "common.glsl"

void main() {
  Tile t[3] = {Tile(1.0), Tile(2.0), Tile(3.0)};
  for (uint k = 0; k < 3; k++) {
    if (k == gl_SubgroupID) continue;
    t[k] = t[k] * 7.0;
  }
  OUTPUT(t[0] + t[1] + t[2], 0);
}
