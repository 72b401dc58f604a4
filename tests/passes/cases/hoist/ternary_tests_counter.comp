#version 450
// The ternary's test changes with each trip.
// expect: loop_loads==1
#include "common.glsl"

void main() {
  Tile sum = Tile(0.0), t;
  for (uint k = 0; k < three; k++) {
    LOAD(t, src, k != 0 ? three * 64 : five * 64);
    sum = sum + t;
  }
  OUTPUT(sum, 0);
}
