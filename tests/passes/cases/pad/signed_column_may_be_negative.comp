#version 450
// flags: --coopt-pad=16
// expect: unchanged pad.may-cross-rows
#include "../product.glsl"

shared float stage[9 * 24];

void main() {
  for (uint s = lane; s < 8 * 24; s += 16) stage[s] = src[s];
  barrier();
  Tile t;
  coopMatLoad(t, stage, int(one) % -2 * 12 + 12, 24, ROWS);
  OUTPUT(t, 0);
}
