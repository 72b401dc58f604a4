#version 450
// The first trip skips the load, and the second makes it.
// expect: loop_loads==1 hoist.not-sure-to-run
#include "common.glsl"

void main() {
  Tile sum = Tile(1.0);
  for (uint k = 0; k < three; k++) {
    if (k >= one) { Tile t; LOAD(t, src, 64); sum = sum + t; }
  }
  OUTPUT(sum, 0);
}
