#version 450
// One of the indices is not a counter.
// expect: loops==1 variables==1
#include "common.glsl"

void main() {
  Tile t[2];
  for (uint k = 0; k < 2; k++) LOAD(t[k], src, k * 64);
  OUTPUT(t[one], 0);
}
