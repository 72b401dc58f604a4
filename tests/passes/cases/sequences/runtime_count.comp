#version 450
// A push constant cannot size an array.
// expect: sequences.unknown-trip-count !sequences.sequence-cached
#include "common.glsl"

void main() {
  Tile sum = Tile(1.0);
  for (uint i = 0; i < three; i++) {
    for (uint j = 0; j < five; j++) { Tile t; LOAD(t, src, j * 64); sum = sum + t; }
  }
  OUTPUT(sum, 0);
}
