#version 450
// The inner loop's start differs from one outer trip to the next.
// expect: !sequences.sequence-cached
#include "common.glsl"

layout(constant_id = 0) const uint N = 3;

void main() {
  Tile sum = Tile(1.0);
  for (uint i = 0; i < three; i++) {
    for (uint j = i; j < N; j++) { Tile t; LOAD(t, src, j * 64); sum = sum * 0.5 + t; }
  }
  OUTPUT(sum, 0);
}
