#version 450
// A sum that only feeds itself.
// expect: loads==0 cleanup.dead-load
#include "common.glsl"

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 0; k < three; k++) { Tile t; LOAD(t, src, k * 64); sum = sum + t; }
  OUTPUT((Tile(1.0)), 0);
}
