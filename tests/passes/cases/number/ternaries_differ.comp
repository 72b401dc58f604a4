#version 450
// The arms are swapped, or the test is another.
// expect: loads==3
#include "common.glsl"

void main() {
  Tile sum = Tile(1.0), t;
  LOAD(t, src, one != 0 ? three * 64 : five * 64); sum = sum + t;
  LOAD(t, src, one != 0 ? five * 64 : three * 64); sum = sum * t;
  LOAD(t, src, zero != 0 ? three * 64 : five * 64); sum = sum - t;
  OUTPUT(sum, 1);
}
