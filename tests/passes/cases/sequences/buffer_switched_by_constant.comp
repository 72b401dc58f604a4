#version 450
// A constant decides whether the inner loop loads, and nothing shows that a buffer has the tile.
// expect: sequences.not-sure-to-run !sequences.sequence-cached
#include "common.glsl"

layout(constant_id = 0) const uint N = 4;
layout(constant_id = 1) const uint used = 2;

void main() {
  Tile sum = Tile(1.0);
  for (uint i = 0; i < three; i++) {
    for (uint j = 0; j < N; j++) {
      if (j < used) { Tile t; LOAD(t, src, j * 64); sum = sum * 0.5 + t; }
    }
  }
  OUTPUT(sum, 0);
}
