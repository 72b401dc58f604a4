#version 450
// The counter falls, so the test comes true later.
// expect: loop_loads==1 hoist.not-sure-to-run
#include "common.glsl"

void main() {
  Tile sum = Tile(1.0);
  for (uint k = five; k > 0; k--) {
    if (k < three) { Tile t; LOAD(t, src, 64); sum = sum + t; }
  }
  OUTPUT(sum, 0);
}
