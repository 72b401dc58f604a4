#version 450
// The address comes from a Private variable that the loop changes.
// expect: loop_loads==1 !hoist.load-hoisted
#include "common.glsl"

uint at = 0;

void main() {
  Tile sum = Tile(1.0);
  for (uint k = 0; k < three; k++) { Tile t; LOAD(t, src, at); sum = sum + t; at += 64; }
  OUTPUT(sum, 0);
}
