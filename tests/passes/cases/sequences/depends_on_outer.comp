#version 450
// Each outer trip loads other tiles.
// expect: !sequences.sequence-cached
#include "common.glsl"

layout(constant_id = 0) const uint N = 2;

void main() {
  Tile sum = Tile(1.0);
  for (uint i = 0; i < three; i++) {
    for (uint j = 0; j < N; j++) { Tile t; LOAD(t, src, (i + j) * 64); sum = sum + t; }
  }
  OUTPUT(sum, 0);
}
