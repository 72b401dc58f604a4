#version 450
// The array is filled only if the outer loop runs.
// expect: sequences.sequence-cached
#include "../physical.glsl"

layout(constant_id = 0) const uint N = 2;

void main() {
  Tile sum = Tile(1.0);
  for (uint i = 0; i < zero; i++) {
    for (uint j = 0; j < N; j++) { Tile t; LOAD(t, first.at, j * 64); sum = sum + t; }
  }
  OUTPUT(sum, 0);
}
