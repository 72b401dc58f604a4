#version 450
// Constants may put tiles outside the array, so long as the loop never wants them.
// expect: sequences.sequence-preloaded
// execute: spec:0=2
// execute: spec:0=9 spec:1=3
// execute: spec:0=2 spec:1=3 spec:2=4294967232
// execute: spec:0=2 spec:1=3 spec:2=3
#include "common.glsl"

shared float stage[256];
layout(constant_id = 0) const uint N = 2;
layout(constant_id = 1) const uint skipped = 1;
layout(constant_id = 2) const uint step = 64;

void main() {
  STAGE(stage, 256);
  Tile sum = Tile(1.0);
  for (uint i = 0; i < three; i++) {
    if (i < skipped * one) continue;
    for (uint j = 0; j < N; j++) { Tile t; LOAD(t, stage, j * step); sum = sum * 0.5 + t; }
  }
  OUTPUT(sum, 0);
}
