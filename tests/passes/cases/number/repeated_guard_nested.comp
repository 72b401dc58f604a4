#version 450
// Two nested tests, then the same two. One is spelt as an `else`.
// expect: loads==1
#include "common.glsl"

void main() {
  Tile sum = Tile(1.0), t;
  if (one != 0) { if (three > 2) { LOAD(t, src, 64); sum = sum + t; } }
  OUTPUT(sum, 0);
  if (!(one != 0)) {} else if (three > 2) { LOAD(t, src, 64); sum = sum * t; }
  OUTPUT(sum, 1);
}
