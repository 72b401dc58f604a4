#version 450
// Work on invariant tiles follows them out.
// expect: loop_loads==0 hoist.operation-hoisted
#include "common.glsl"

void main() {
  Tile sum = Tile(1.0);
  for (uint k = 0; k < three; k++) { Tile t; LOAD(t, src, 64); sum = sum + t * t; }
  OUTPUT(sum, 0);
}
