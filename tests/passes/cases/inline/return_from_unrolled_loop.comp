#version 450
// Once the callee's loop is unrolled, its return is no obstacle.
// expect: unroll.unrolled-for-promotion inline.inlined-for-promotion !inline.no-structured-form
// expect: variables==0
#include "common.glsl"

void grow(inout Tile t) {
  Tile parts[2];
  LOAD(parts[0], src, 64);
  LOAD(parts[1], src, 128);
  for (uint k = 0; k < 2; k++) { if (k == one) return; t = t + parts[k]; }
}

void main() {
  Tile t; LOAD(t, src, 0);
  grow(t);
  OUTPUT(t, 0);
}
