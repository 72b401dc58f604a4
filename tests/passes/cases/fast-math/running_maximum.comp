#version 450
// A running maximum or sum is no invariant.
// flags: --fast-math
// expect: !fast-math.product-hoisted !fast-math.reciprocal-hoisted
#include "common.glsl"

void main() {
  float maximum = 0.0, sum = 1.0;
  for (uint k = 0; k < three; k++) {
    OUTPUT((Tile((src[k] - maximum) * 1.442695 + src[k] / sum)), k);
    maximum = max(maximum, src[k]);
    sum += src[k];
  }
}
