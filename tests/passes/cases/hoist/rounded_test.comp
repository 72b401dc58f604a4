#version 450
// Both loops add the same tile, five times in all, wherever the test splits them. A copy of that
// test before the loop may round differently.
// expect: loop_loads==1 hoist.not-sure-to-run
#include "common.glsl"

void main() {
  Tile sum = Tile(0.0), tile;
  uint k = 2;
  for (; pow(10.0, float(k)) < 100.0 * float(one); ++k) {
    LOAD(tile, src, zero * 64);
    sum = sum + tile;
  }
  for (; k < 2 + five; ++k) {
    LOAD(tile, src, 0);
    sum = sum + tile;
  }
  OUTPUT(sum, 0);
}
