#version 450
// The loop ends when its counter wraps.
// expect: variables==0 loops==0
#include "common.glsl"

void main() {
  Tile t[3];
  for (uint k = 2; k < 3; k--) LOAD(t[k], src, k * 64);
  OUTPUT(t[0] + t[1] * t[2], 0);
}
