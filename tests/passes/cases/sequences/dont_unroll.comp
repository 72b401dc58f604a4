#version 450
// The array would stay in memory.
// expect: sequences.dont-unroll !sequences.sequence-cached
#include "common.glsl"

layout(constant_id = 0) const uint N = 2;

void main() {
  Tile sum = Tile(1.0);
  for (uint i = 0; i < three; i++) {
    [[dont_unroll]] for (uint j = 0; j < N; j++) { Tile t; LOAD(t, src, j * 64); sum = sum + t; }
  }
  OUTPUT(sum, 0);
}
