#version 450
// A variable holds -1 for "no element", and the access that it indexes never runs. Promoting the
// variable must not leave a negative constant in an access chain.
// expect: promote.index-out-of-range
#include "common.glsl"

void main() {
  Tile t; LOAD(t, src, 0);
  int element = -1;
  if (zero != 0) t[element] = 0.0;
  Tile other; LOAD(other, src, 64);
  OUTPUT(t + other, 0);
}
