#version 450
// Each copy of the guard may round in its own way, so the second load may run without the first.
// expect: loads==2 !number.load-joined
#include "common.glsl"

void main() {
  Tile sum = Tile(1.0);
  float scale = float(three);
  if (scale * 0.1 + 0.7 < 2.0) { Tile t; LOAD(t, src, 64); sum = sum + t; }
  OUTPUT(sum, 0);
  if (scale * 0.1 + 0.7 < 2.0) { Tile t; LOAD(t, src, 64); sum = sum * t; }
  OUTPUT(sum, 1);
}
