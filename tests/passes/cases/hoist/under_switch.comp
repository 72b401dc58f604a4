#version 450
// No guard is made of a switch.
// expect: loop_loads==1 hoist.not-sure-to-run
#include "../physical.glsl"

void main() {
  Tile sum = Tile(1.0);
  for (uint k = 0; k < three; k++) {
    switch (zero) { case 1: { Tile t; LOAD(t, first.at, 0); sum = sum + t; } }
  }
  OUTPUT(sum, 0);
}
