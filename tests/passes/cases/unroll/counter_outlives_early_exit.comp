#version 450
// The second loop starts where the first one broke off.
// expect: variables==1
#include "common.glsl"

void main() {
  Tile t[3] = {Tile(1.0), Tile(2.0), Tile(3.0)};
  uint k = 0;
  for (; k < 3; k++) {
    if (k == gl_SubgroupID) break;
    t[k] = -t[k];
  }
  for (; k < 3; k++) OUTPUT(t[k], k);
}
