#version 450
// The outer loop's first trip skips the inner one.
// expect: sequences.not-sure-to-run !sequences.sequence-cached
#include "common.glsl"

layout(constant_id = 0) const uint N = 2;

void main() {
  Tile sum = Tile(1.0);
  for (uint i = 0; i < three; i++) {
    if (i == zero) continue;
    for (uint j = 0; j < N; j++) { Tile t; LOAD(t, src, j * 64); sum = sum + t; }
  }
  OUTPUT(sum, 0);
}
