#version 450
// The inner loop's length is known only to the driver.
// expect: sequences.sequence-cached
// execute: spec:0=0
// execute: spec:0=3
// execute: spec:0=65
#include "common.glsl"

layout(constant_id = 0) const uint N = 2;

void main() {
  Tile sum = Tile(1.0);
  for (uint i = 0; i < three; i++) {
    for (uint j = 0; j < N; j++) { Tile t; LOAD(t, src, j * 64); sum = sum * 0.5 + t; }
    OUTPUT(sum, i);
  }
}
