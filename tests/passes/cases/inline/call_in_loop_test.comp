#version 450
// The call is the loop's condition.
// expect: variables==0
#include "common.glsl"

bool grow(inout Tile t, uint k) { if (k >= three) return false; t = t + t; return true; }

void main() {
  Tile t; LOAD(t, src, 0);
  for (uint k = 0; grow(t, k); k++) OUTPUT(t, k);
}
