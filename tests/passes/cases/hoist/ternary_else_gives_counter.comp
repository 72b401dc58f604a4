#version 450
// The ternary's second arm changes with each trip.
// expect: loop_loads==1
#include "common.glsl"

void main() {
  Tile sum = Tile(0.0), t;
  for (uint k = 0; k < three; k++) {
    LOAD(t, src, zero != 0 ? five * 64 : k * 64);
    sum = sum + t;
  }
  OUTPUT(sum, 0);
}
