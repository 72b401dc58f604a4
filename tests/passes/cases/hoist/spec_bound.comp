#version 450
// A specialization constant may turn out to be zero, whatever its default.
// expect: loop_loads==0
// execute: spec:0=0
// execute: spec:0=2 address:16=0
#include "../physical.glsl"

layout(constant_id = 0) const uint N = 4;

void main() {
  Tile sum = Tile(1.0);
  for (uint k = 0; k < N; k++) { Tile t; LOAD(t, first.at, 64); sum = sum + t; }
  OUTPUT(sum, 0);
}
