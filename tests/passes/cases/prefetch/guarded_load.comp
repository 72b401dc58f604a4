#version 450
// flags: --coopt-prefetch
// expect: prefetch.load-prefetched
#include "../product.glsl"

shared float stage[64];

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 0; k < three; ++k) {
    [[unroll]] for (uint i = 0; i < 4; ++i) {
      uint at = 8100 + k * 64 + i * 16 + lane;
      stage[i * 16 + lane] = 0.0;
      if (at < 8192) stage[i * 16 + lane] = src[at];
    }
    barrier();
    MULTIPLY(sum, stage, 0, 8);
    barrier();
  }
  OUTPUT(sum, 0);
}
