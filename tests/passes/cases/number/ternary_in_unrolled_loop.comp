#version 450
// The loop repeats two tiles, whose addresses hold a ternary.
// expect: loads==2 unroll.unrolled-for-reuse
#include "common.glsl"

void main() {
  Tile sum = Tile(1.0), t;
  for (uint k = 0; k < 4; k++) {
    LOAD(t, src, (one != 0 ? three * 64 : five * 64) + k % 2 * 64);
    sum = sum * 0.5 + t;
  }
  OUTPUT(sum, 1);
}
