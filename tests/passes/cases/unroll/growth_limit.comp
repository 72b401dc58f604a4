#version 450
// Eight trips do not fit in the limit.
// flags: --unroll-limit=20
// expect: variables==1 loops==1 unroll.growth-limit
#include "common.glsl"

void main() {
  Tile t[8];
  for (uint k = 0; k < 8; k++) LOAD(t[k], src, k * 64);
  OUTPUT(t[0] + t[7], 0);
}
