#version 450
// The constant may stand on either side.
// flags: --fast-math
// expect: fast-math.product-hoisted
// tolerance: 1e-5
#include "common.glsl"

void main() {
  float maximum = -src[6];
  Tile shift = Tile(maximum);
  for (uint k = 0; k < three; k++) {
    Tile t; LOAD(t, src, k * 64);
    OUTPUT(((t - shift) * 1.442695 + Tile(0.3 * (src[k] - maximum))), k);
  }
}
