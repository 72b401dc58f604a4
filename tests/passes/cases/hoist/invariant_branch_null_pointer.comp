#version 450
// The guard includes the test that the pointer is usable.
// expect: loop_loads==0 hoist.load-hoisted
#include "../physical.glsl"

void main() {
  Tile sum = Tile(1.0);
  for (uint k = 0; k < three; k++) {
    if (zero == 1) { Tile t; LOAD(t, first.at, 64); sum = sum + t; }
    sum = sum + sum;
  }
  OUTPUT(sum, 0);
}
