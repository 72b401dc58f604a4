#version 450
// The inner loop may stop before tiles that do not exist.
// expect: sequences.unknown-trip-count !sequences.sequence-cached
#include "common.glsl"

layout(constant_id = 0) const uint N = 4;

void main() {
  Tile sum = Tile(1.0);
  for (uint i = 0; i < three; i++) {
    for (uint j = 0; j < N; j++) {
      if (j == one) break;
      Tile t; LOAD(t, src, j * 64); sum = sum + t;
    }
  }
  OUTPUT(sum, 0);
}
