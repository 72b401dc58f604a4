#version 450
// The branch tests a Private variable that only the first trip sets.
// expect: loop_loads==1 hoist.not-sure-to-run
#include "common.glsl"

bool started = false;

void main() {
  Tile sum = Tile(1.0);
  for (uint k = 0; k < three; k++) {
    if (started) { Tile t; LOAD(t, src, 0); sum = sum + t; }
    started = true;
  }
  OUTPUT(sum, 0);
}
