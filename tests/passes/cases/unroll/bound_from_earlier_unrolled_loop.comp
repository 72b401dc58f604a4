#version 450
// The first loop is unrolled too, and the bound is computed between the two.
// expect: loops==0
#include "common.glsl"

void main() {
  Tile sum = Tile(0.0), t;
  uint count = 0;
  for (; count < 2; count++) { LOAD(t, src, count * 64); sum = sum + t; }
  uint bound = count + 1;
  for (uint i = 0; i < bound; i++) { LOAD(t, src, i * 64); sum = sum * t; }
  OUTPUT(sum, 0);
}
