#version 450
// One tile is loaded under a guard, and again under a second test of the same guard. Whoever
// reaches the second load has made the first, so one is enough.
// expect: loads==1 number.load-joined
#include "common.glsl"

void main() {
  Tile sum = Tile(1.0);
  if (one != 0) { Tile t; LOAD(t, src, 64); sum = sum + t; }
  OUTPUT(sum, 0);
  if (one != 0) { Tile t; LOAD(t, src, 64); sum = sum * t; }
  OUTPUT(sum, 1);
}
