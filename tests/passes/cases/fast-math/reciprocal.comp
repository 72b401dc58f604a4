#version 450
// Scalars, vectors and matrices, out of two loops.
// flags: --fast-math
// expect: fast-math.reciprocal-hoisted
// tolerance: 1e-6
#include "common.glsl"

void main() {
  float d = src[6];
  vec2 pair = vec2(d, src[2]);
  for (uint i = 0; i < three; i++) {
    for (uint k = 0; k < one + one; k++) {
      Tile t; LOAD(t, src, (i + k) * 64);
      vec2 v = vec2(src[k], src[i]) / pair;
      OUTPUT((t / Tile(d) + Tile(src[k] / d + v.x + v.y)), i * 2 + k);
    }
  }
}
