#version 450
// An inner loop may return before the load.
// expect: loop_loads==1 hoist.not-sure-to-run
#include "../physical.glsl"

void main() {
  Tile sum = Tile(1.0);
  OUTPUT(sum, 0);
  for (uint k = 0; k < three; k++) {
    for (uint j = 0; j < three; j++) if (j == one) return;
    Tile t; LOAD(t, first.at, 0); sum = sum + t;
  }
  OUTPUT(sum, 1);
}
