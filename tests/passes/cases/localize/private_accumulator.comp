#version 450
// Inlining leaves one function that uses the variable.
// expect: variables==0 localize.variable-localized promote.variable-promoted
#include "common.glsl"

Tile sums[2];
void add(uint at) { Tile t; LOAD(t, src, at); sums[1] = sums[1] + t; }

void main() {
  sums[1] = Tile(1.0);
  for (uint k = 0; k < three; k++) add(k * 64);
  OUTPUT(sums[1], 0);
}
