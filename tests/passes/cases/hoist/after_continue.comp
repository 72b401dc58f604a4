#version 450
// The same, by a continue.
// expect: loop_loads==1 hoist.not-sure-to-run
#include "common.glsl"

void main() {
  Tile sum = Tile(1.0);
  for (uint k = 0; k < three; k++) {
    if (k == zero) continue;
    Tile t; LOAD(t, src, 64); sum = sum + t;
  }
  OUTPUT(sum, 0);
}
