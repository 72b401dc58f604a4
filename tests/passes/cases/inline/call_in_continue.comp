#version 450
// A callee with branches cannot go into a continue construct.
// expect: inline.no-structured-form
#include "common.glsl"

void grow(inout Tile t, uint k) { if (k == one) return; t = t + t; }

void main() {
  Tile t; LOAD(t, src, 0);
  for (uint k = 0; k < three; grow(t, k++)) OUTPUT(t, k);
}
