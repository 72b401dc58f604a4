#version 450
// A main loop takes four steps a trip, and a remainder loop takes what is left of a depth that
// --spec makes a multiple of four. The remainder never runs, so it must not keep the array in a
// variable.
// flags: --spec=0=16
// expect: variables==0 loops==1 unroll.dead-loop
#include "common.glsl"

layout(constant_id = 0) const uint kDepth = 16;

void main() {
  Tile sums[4] = {Tile(0.0), Tile(0.0), Tile(0.0), Tile(0.0)};
  Tile t;
  uint k = 0;
  for (; k + 3 < kDepth; k += 4) {
    for (uint i = 0; i < 4; i++) { LOAD(t, src, (k + i) * 64); sums[i] = sums[i] + t; }
  }
  for (; k < kDepth; k++) { LOAD(t, src, k * 64); sums[k % 4] = sums[k % 4] + t; }
  OUTPUT(sums[0] + sums[1] + sums[2] + sums[3], 0);
}
