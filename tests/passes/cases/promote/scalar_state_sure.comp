#version 450
// The offset changes whatever the constants are, so it is promoted.
// expect: variables==0 OpPhi==4
// execute: spec:0=0
// execute: spec:0=1
#include "common.glsl"

layout(constant_id = 0) const bool slides = false;

void main() {
  Tile sum = Tile(0.0);
  uint offset = 64;
  for (uint k = 0; k < three; k++) {
    Tile t;
    LOAD(t, src, offset + k * 64);
    sum = sum * 0.5 + t;
    if (slides == (k < one)) offset += 128;
  }
  OUTPUT(sum, 0);
}
