#version 450
// The inner loop is copied, not unrolled.
// expect: variables==0 loops==2
#include "common.glsl"

void main() {
  Tile t[2] = {Tile(1.0), Tile(2.0)};
  for (uint i = 0; i < 2; i++) {
    for (uint k = 0; k < three; k++) t[i] = t[i] + t[1 - i];
  }
  OUTPUT(t[0], 0); OUTPUT(t[1], 1);
}
