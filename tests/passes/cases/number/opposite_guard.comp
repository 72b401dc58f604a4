#version 450
// The second load runs just when the first did not.
// expect: loads==2 number.not-on-every-path
#include "common.glsl"

void main() {
  Tile sum = Tile(1.0), t;
  if (zero != 0) { LOAD(t, src, 64); sum = sum + t; }
  if (!(zero != 0)) { LOAD(t, src, 64); sum = sum * t; }
  OUTPUT(sum, 1);
}
