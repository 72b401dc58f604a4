#version 450
// The address is invariant, but the tile is not.
// expect: loop_loads==1 hoist.may-be-overwritten
#include "common.glsl"

shared float stage[256];

void main() {
  Tile sum = Tile(1.0);
  for (uint k = 0; k < three; k++) {
    for (uint s = gl_LocalInvocationIndex; s < 64; s += 16) stage[s] = src[k * 64 + s];
    barrier();
    Tile t; LOAD(t, stage, 0); sum = sum + t;
    barrier();
  }
  OUTPUT(sum, 0);
}
