#version 450
// The guard is computed once, so its two tests agree.
// expect: loads==1 number.load-joined
#include "common.glsl"

void main() {
  Tile sum = Tile(1.0);
  bool is_near = float(three) * 0.1 + 0.7 < 2.0;
  if (is_near) { Tile t; LOAD(t, src, 64); sum = sum + t; }
  OUTPUT(sum, 0);
  if (is_near) { Tile t; LOAD(t, src, 64); sum = sum * t; }
  OUTPUT(sum, 1);
}
