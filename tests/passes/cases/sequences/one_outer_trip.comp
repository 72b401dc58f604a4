#version 450
// Nothing repeats.
// flags: --coopt-promote --coopt-sequences
// expect: !sequences.sequence-cached
#include "common.glsl"

shared float stage[256];
layout(constant_id = 0) const uint N = 2;

void main() {
  STAGE(stage, 256);
  Tile sum = Tile(1.0);
  for (uint i = 0; i < 1; i++) {
    for (uint j = 0; j < N; j++) { Tile t; LOAD(t, stage, j * 64); sum = sum * 0.5 + t; }
  }
  OUTPUT(sum, 0);
}
