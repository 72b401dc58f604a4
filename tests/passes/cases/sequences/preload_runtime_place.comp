#version 450
// Only constants can show that a tile is within its array at no cost.
// expect: sequences.not-sure-to-run !sequences.sequence-preloaded
#include "common.glsl"

shared float stage[256];
layout(constant_id = 0) const uint N = 2;

void main() {
  STAGE(stage, 256);
  Tile sum = Tile(1.0);
  for (uint i = 0; i < three; i++) {
    if (i < five) continue;
    for (uint j = 0; j < N; j++) { Tile t; LOAD(t, stage, j * 64 + five * 1024); sum = sum + t; }
  }
  OUTPUT(sum, 0);
}
