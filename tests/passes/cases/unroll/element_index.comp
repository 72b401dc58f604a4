#version 450
// A counted loop over elements.
// expect: variables==0 loops==0
#include "common.glsl"

void main() {
  Tile t; LOAD(t, src, 0);
  for (int i = 0; i < 4; i++) t[i] = t[i] * float(i);
  OUTPUT(t, 0);
}
