#version 450
// The array holds as many tiles as fit, and the rest are loaded as before.
// flags: --registers=44
// expect: sequences.sequence-cached
// execute: spec:0=2
// execute: spec:0=7
#include "common.glsl"

layout(constant_id = 0) const uint count = 1;

void main() {
  Tile sum = Tile(0.0);
  for (uint row = 0; row < three; row++) {
    [[unroll]] for (uint j = 0; j < count; j++) { Tile t; LOAD(t, src, j * 64); sum = sum * 0.5 + t; }
  }
  OUTPUT(sum, 0);
}
