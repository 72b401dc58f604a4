#version 450
// Either arm stages the same row. If a copy of the test rounded differently, the slot that is read
// would never have been filled.
// flags: --coopt-prefetch
// expect: unchanged prefetch.next-trip-unknown
#include "../product.glsl"

shared float stage[64];

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 2; k < five; ++k) {
    bool is_near = pow(10.0, float(k)) < 100.0;
    for (uint s = lane; s < 64; s += 16) {
      if (is_near) stage[s] = src[k * 64 + s];
      else stage[s ^ 16] = src[k * 64 + (s ^ 16)];
    }
    barrier();
    MULTIPLY(sum, stage, 0, 8);
    barrier();
  }
  OUTPUT(sum, 0);
}
