#version 450
// The place is undefined where the loop does not get to it.
// expect: !sequences.sequence-preloaded
#include "common.glsl"

shared float stage[256];
layout(constant_id = 0) const uint N = 2;
layout(constant_id = 1) const uint parts = 0;

void main() {
  STAGE(stage, 256);
  Tile sum = Tile(1.0);
  for (uint i = 0; i < three; i++) {
    if (i < five) continue;
    for (uint j = 0; j < N; j++) { Tile t; LOAD(t, stage, j * 64 / parts); sum = sum + t; }
  }
  OUTPUT(sum, 0);
}
