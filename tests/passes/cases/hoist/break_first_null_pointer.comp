#version 450
// The first trip leaves before the load.
// expect: loop_loads==0 hoist.load-hoisted
#include "../physical.glsl"

void main() {
  Tile sum = Tile(1.0);
  for (uint k = 0; k < three; k++) {
    if (k == zero) break;
    Tile t; LOAD(t, first.at, 64); sum = sum + t;
  }
  OUTPUT(sum, 0);
}
