#version 450
// As in a matmul: the array is filled again after each staging.
// expect: sequences.sequence-cached
#include "common.glsl"

shared float stage[256];
layout(constant_id = 0) const uint N = 2;

void main() {
  Tile sum = Tile(1.0);
  for (uint block = 0; block < three; block++) {
    for (uint s = gl_LocalInvocationIndex; s < 128; s += 16) stage[s] = src[block * 128 + s];
    barrier();
    for (uint i = 0; i < N; i++) {
      for (uint j = 0; j < N; j++) { Tile t; LOAD(t, stage, j * 64 + zero); sum = sum * 0.5 + t; }
    }
    barrier();
  }
  OUTPUT(sum, 0);
}
