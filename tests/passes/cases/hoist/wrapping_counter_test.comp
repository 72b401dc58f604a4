#version 450
// `k - 1` wraps in the first trip, so the test fails there and holds later.
// expect: loop_loads==1 hoist.not-sure-to-run
#include "common.glsl"

void main() {
  Tile sum = Tile(1.0);
  for (uint k = 0; k < five; k++) {
    if (k - 1 < three) { Tile t; LOAD(t, src, 64); sum = sum + t; }
  }
  OUTPUT(sum, 0);
}
