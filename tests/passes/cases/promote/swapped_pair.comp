#version 450
// Two phis of one header read each other.
// expect: variables==0 loops==1
#include "common.glsl"

void main() {
  Tile a, b; LOAD(a, src, 0); LOAD(b, src, 64);
  for (uint k = 0; k < three; k++) { Tile held = a; a = b; b = held; }
  OUTPUT(a, 0); OUTPUT(b, 1);
}
