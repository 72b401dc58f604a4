#version 450
// The scalar need only be uniform if the loop runs.
// flags: --fast-math --coopt-promote --coopt-fast-math
// expect: !fast-math.reciprocal-hoisted
#include "common.glsl"

void main() {
  float d = float(gl_SubgroupInvocationID / 8 + 2);
  for (uint k = 0; k < three; k++) { Tile t; LOAD(t, src, k * 64); OUTPUT((t / Tile(d)), k); }
}
