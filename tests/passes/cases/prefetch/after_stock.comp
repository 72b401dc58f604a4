#version 450
// spirv-opt makes the one block of this loop its continue target.
// flags: -O --coopt-prefetch
// expect: prefetch.load-prefetched
#include "../product.glsl"

shared float stage[64];

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 0; k < three; ++k) {
    stage[lane] = src[k * 64 + lane];
    stage[16 + lane] = stage[32 + lane] = stage[48 + lane] = 1.0;
    barrier();
    MULTIPLY(sum, stage, 0, 8);
    barrier();
  }
  OUTPUT(sum, 0);
}
