#version 450
// A default is not a trip count.
// expect: variables==1 loops==1 unroll.unknown-trip-count
// execute: spec:0=3
#include "common.glsl"

layout(constant_id = 0) const uint N = 2;

void main() {
  Tile t[3] = {Tile(1.0), Tile(2.0), Tile(3.0)};
  for (uint k = 0; k < N; k++) LOAD(t[k], src, k * 64);
  OUTPUT(t[0] + t[2], 0);
}
