#version 450
// A copy of the address may round differently, and name another tile.
// expect: loop_loads==1 !sequences.sequence-cached
#include "common.glsl"

void main() {
  Tile sum = Tile(1.0);
  float scale = float(one) * 0.5;
  for (uint i = 0; i < three; i++) {
    for (uint j = 0; j < 4; j++) {
      Tile t;
      LOAD(t, src, uint(float(j) * scale + 0.25) * 64);
      sum = sum * 0.5 + t;
    }
    OUTPUT(sum, i);
  }
}
