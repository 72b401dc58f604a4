#version 450
// The callee updates its caller's matrix.
// expect: variables==0 inline.inlined-for-promotion
#include "common.glsl"

void add(inout Tile sum, uint at) { Tile t; LOAD(t, src, at); sum = sum + t; }

void main() {
  Tile sum = Tile(1.0);
  for (uint k = 0; k < three; k++) add(sum, k * 64);
  OUTPUT(sum, 0);
}
