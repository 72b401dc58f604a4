#version 450
// The constant 1 has other bits at each width.
// flags: --fast-math
// expect: fast-math.reciprocal-hoisted
#include "common.glsl"

void main() {
  float16_t narrow = float16_t(src[3]);
  double wide = double(src[7]);
  for (uint k = 0; k < three; k++) {
    OUTPUT((Tile(float(float16_t(src[k]) / narrow) + float(double(src[k]) / wide))), k);
  }
}
