#version 450
// The counter indexes an array of matrices.
// expect: variables==0 loops==0 unroll.unrolled-for-promotion
#include "common.glsl"

void main() {
  Tile t[3];
  for (uint k = 0; k < 3; k++) LOAD(t[k], src, k * 64);
  for (int k = 2; k >= 0; k--) OUTPUT(t[2 - k], k);
}
