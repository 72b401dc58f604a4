#version 450
// DontUnroll is obeyed.
// expect: variables==1 loops==1 unroll.dont-unroll
#include "common.glsl"

void main() {
  Tile t[2];
  [[dont_unroll]] for (uint k = 0; k < 2; k++) LOAD(t[k], src, k * 64);
  OUTPUT(t[0] + t[1], 0);
}
