#version 450
// A loop with every kind of exit.
// expect: variables==0
#include "common.glsl"

void main() {
  Tile sum = Tile(1.0);
  for (uint k = 0; k < 9 * one; k++) {
    if (k == one) continue;
    Tile t; LOAD(t, src, k * 64);
    sum = sum + t;
    if (k == three + gl_SubgroupID * 9) { OUTPUT(sum, 1); return; }
    if (k == five) break;
  }
  OUTPUT(sum, 0);
}
