#version 450
// A signed counter whose start, bound and step are all specialization constants.
// expect: sequences.sequence-cached
// execute:
// execute: spec:0=-3 spec:1=4 spec:2=3
// execute: spec:0=2 spec:1=-1
#include "common.glsl"

layout(constant_id = 0) const int FIRST = 1;
layout(constant_id = 1) const int BOUND = 5;
layout(constant_id = 2) const int STEP = 2;

void main() {
  Tile sum = Tile(1.0);
  for (uint i = 0; i < three; i++) {
    for (int j = FIRST; j < BOUND; j += STEP) {
      Tile t;
      LOAD(t, src, 512 + j * 64);
      sum = sum * 0.5 + t;
    }
    OUTPUT(sum, i);
  }
}
