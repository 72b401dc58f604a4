#version 450
// A constant decides whether the inner loop loads.
// expect: sequences.sequence-preloaded
// execute: spec:1=0
// execute: spec:1=1
// execute: spec:0=7 spec:1=3
#include "common.glsl"

shared float stage[256];
layout(constant_id = 0) const uint N = 2;
layout(constant_id = 1) const uint used = 2;

void main() {
  STAGE(stage, 256);
  Tile sum = Tile(1.0);
  for (uint i = 0; i < three; i++) {
    for (uint j = 0; j < N; j++) {
      if (j < used) { Tile t; LOAD(t, stage, j * 64); sum = sum * 0.5 + t; }
    }
  }
  OUTPUT(sum, 0);
}
