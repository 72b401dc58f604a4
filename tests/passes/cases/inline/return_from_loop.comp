#version 450
// A break could not leave both loops.
// expect: inline.no-structured-form
#include "common.glsl"

void grow(inout Tile t) { for (uint k = 0; k < five; k++) { if (k == three) return; t = t + t; } }

void main() {
  Tile t; LOAD(t, src, 0);
  grow(t);
  OUTPUT(t, 0);
}
