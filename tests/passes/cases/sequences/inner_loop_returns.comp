#version 450
// A return may come before the later tiles are loaded.
// expect: !sequences.sequence-cached
#include "common.glsl"

layout(constant_id = 0) const uint N = 2;

void main() {
  Tile sum = Tile(1.0);
  for (uint i = 0; i < three; i++) {
    for (uint j = 0; j < N; j++) {
      Tile t; LOAD(t, src, j * 64); sum = sum + t;
      if (j == zero) {
        if (one > 0) { OUTPUT(sum, 1); return; }
      }
    }
  }
  OUTPUT(sum, 0);
}
