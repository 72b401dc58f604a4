#version 450
// The first trip skips the inner loop, but its tiles are in shared memory at constant places.
// expect: sequences.sequence-preloaded
// execute: spec:0=0
// execute: spec:0=1
// execute: spec:0=4
#include "common.glsl"

shared float stage[256];
layout(constant_id = 0) const uint N = 2;

void main() {
  STAGE(stage, 256);
  Tile sum = Tile(1.0);
  for (uint i = 0; i < three; i++) {
    if (i == zero) continue;
    for (uint j = 0; j < N; j++) { Tile t; LOAD(t, stage, j * 64); sum = sum * 0.5 + t; }
  }
  OUTPUT(sum, 0);
}
