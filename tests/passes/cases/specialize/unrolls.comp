#version 450
// Fixing the constant sizes the array and counts the loop.
// flags: --spec=0=6
// expect: variables==0 loops==0 specialize.constant-fixed
#include "common.glsl"

layout(constant_id = 0) const uint WIDTH = 2;
const uint N = WIDTH / 2;

void main() {
  Tile t[N];
  for (uint k = 0; k < N; k++) LOAD(t[k], src, k * 64);
  OUTPUT(t[0] + t[N - 1], 0);
}
