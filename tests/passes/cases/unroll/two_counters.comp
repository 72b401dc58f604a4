#version 450
// Counters that swap, and a test of both.
// expect: variables==0 loops==0
#include "common.glsl"

void main() {
  Tile t[4] = {Tile(1.0), Tile(2.0), Tile(3.0), Tile(4.0)};
  for (uint a = 0, b = 1, n = 0; n < 3; n++) {
    t[a] = t[a] * 2.0 + t[b + 2];
    uint held = a; a = b; b = held;
  }
  OUTPUT(t[0], 0); OUTPUT(t[1], 1);
}
