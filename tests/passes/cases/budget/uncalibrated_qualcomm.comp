#version 450
// The variables are promoted, but no tile is kept for longer.
// flags: --target=qualcomm
// expect: variables==0 loop_loads==2 hoist.register-pressure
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
