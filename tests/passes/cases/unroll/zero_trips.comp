#version 450
// The body is never reached.
// expect: variables==0 loops==0
#include "common.glsl"

void main() {
  Tile t[2] = {Tile(1.0), Tile(2.0)};
  for (uint k = 2; k < 2; k++) t[k] = Tile(9.0);
  OUTPUT(t[0] + t[1], 0);
}
