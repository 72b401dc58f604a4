#version 450
// `precise` forbids both rewrites.
// flags: --fast-math
// expect: fast-math.forbidden-by-decoration !fast-math.product-hoisted !fast-math.reciprocal-hoisted
#include "common.glsl"

void main() {
  float d = src[6];
  for (uint k = 0; k < three; k++) {
    precise float x = (src[k] - d) * 1.442695 + src[k] / d;
    OUTPUT((Tile(x)), k);
  }
}
