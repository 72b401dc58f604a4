#version 450
// 8-bit arithmetic wraps where 32-bit arithmetic does not.
// expect: loads==2
#include "common.glsl"

void main() {
  Tile a, b;
  uint8_t small = uint8_t(three * 64);
  LOAD(a, src, uint(small + uint8_t(128)));
  LOAD(b, src, uint(small) + 128);
  OUTPUT(a, 0); OUTPUT(b, 1);
}
