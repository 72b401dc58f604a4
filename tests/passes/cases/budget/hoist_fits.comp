#version 450
// The sum, one passing tile and the hoisted one fit.
// flags: --registers=28
// expect: loop_loads==1 hoist.load-hoisted
#include "common.glsl"

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 0; k < three; k++) {
    Tile q, t;
    LOAD(q, src, 1024); sum = sum + q;
    LOAD(t, src, k * 64); sum = sum + t;
  }
  OUTPUT(sum, 0);
}
