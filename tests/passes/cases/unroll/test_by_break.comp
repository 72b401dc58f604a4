#version 450
// CubeCL's form: an endless loop that starts with `if (!c) break`.
// expect: variables==0 loops==0
#include "common.glsl"

void main() {
  Tile t[3];
  uint k = 0;
  while (true) {
    bool goes_on = k < 3;
    if (!goes_on) break;
    LOAD(t[k], src, k * 64);
    k += 1;
  }
  OUTPUT(t[0] + t[1] * t[2], k);
}
