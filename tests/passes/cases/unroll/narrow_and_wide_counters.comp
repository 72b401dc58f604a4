#version 450
// An 8-bit counter that wraps, and a 64-bit one.
// expect: variables==0 loops==0
#include "common.glsl"

void main() {
  Tile t[4];
  for (uint8_t k = uint8_t(254); k != uint8_t(2); k++) LOAD(t[uint(k) & 3], src, uint(k) * 8);
  for (int64_t k = -2l; k < 2l; k++) OUTPUT(t[int(k + 2l)], uint(k + 2l));
}
