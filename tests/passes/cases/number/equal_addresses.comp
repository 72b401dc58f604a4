#version 450
// Addresses that are spelled differently.
// expect: loads==1 number.load-reused
#include "common.glsl"

void main() {
  Tile a, b, c;
  LOAD(a, src, (three + 1) * 64);
  LOAD(b, src, (three << 6) + 64);
  LOAD(c, src, 128 + 64 * three - 64);
  OUTPUT(a + b * c, 0);
}
