#version 450
// One tile is loaded twice, at an offset that the same ternary chooses each time. Each ternary
// becomes a branch and a phi; the two phis are equal, so one load is enough.
// expect: loads==1
#include "common.glsl"

#define AT (one != 0 ? three * 64 : five * 64)

void main() {
  Tile a, b;
  LOAD(a, src, AT);
  OUTPUT(a, 0);
  LOAD(b, src, AT);
  OUTPUT(b + b, 1);
}
