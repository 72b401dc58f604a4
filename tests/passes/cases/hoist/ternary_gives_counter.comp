#version 450
// The ternary's first arm changes with each trip.
// expect: loop_loads==1
#include "common.glsl"

void main() {
  Tile sum = Tile(0.0), t;
  for (uint k = 0; k < three; k++) {
    LOAD(t, src, one != 0 ? k * 64 : five * 64);
    sum = sum + t;
  }
  OUTPUT(sum, 0);
}
