#version 450
// The staging is published by the loop's own barrier.
// expect: loop_loads==1 hoist.earlier-write-unordered
#include "common.glsl"

shared float stage[256];

void main() {
  for (uint s = gl_LocalInvocationIndex; s < 64; s += 16) stage[s] = src[s];
  Tile sum = Tile(1.0);
  for (uint k = 0; k < three; k++) {
    barrier();
    Tile t; LOAD(t, stage, 0); sum = sum + t;
  }
  OUTPUT(sum, 0);
}
