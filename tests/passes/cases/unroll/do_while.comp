#version 450
// The test is at the bottom.
// expect: variables==0 loops==0
#include "common.glsl"

void main() {
  Tile t[3];
  uint k = 0;
  do { LOAD(t[k], src, k * 64); } while (++k < 3);
  OUTPUT(t[0] + t[1] * t[2], k);
}
