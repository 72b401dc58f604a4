#version 450
// A constant index beyond the array, in a branch that is never taken.
// expect: variables==1 promote.index-out-of-range
#include "common.glsl"

void main() {
  Tile t[2]; LOAD(t[0], src, 0);
  uint beyond = 2;
  if (zero == 1) t[beyond] = Tile(1.0);
  OUTPUT(t[0], 0);
}
