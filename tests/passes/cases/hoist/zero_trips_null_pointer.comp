#version 450
// The loop runs no trip, and the pointer is null: an unguarded load would crash.
// expect: loop_loads==0 hoist.load-hoisted
#include "../physical.glsl"

void main() {
  Tile sum = Tile(1.0);
  for (uint k = 0; k < zero; k++) { Tile t; LOAD(t, first.at, 64); sum = sum + t; }
  OUTPUT(sum, 0);
}
