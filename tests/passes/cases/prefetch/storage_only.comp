#version 450
// Without the Int16 capability, they wait as words.
// flags: --coopt-prefetch
// expect: prefetch.load-prefetched !prefetch.opaque-member
#include "../product.glsl"

layout(binding = 0) buffer Shorts { int16_t shorts[]; };
layout(binding = 0) buffer Pairs { u16vec2 pairs[]; };
shared float stage[64];

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 0; k < three; ++k) {
    for (uint s = lane; s < 64; s += 16) stage[s] = float(int(shorts[(k * 64 + s) * 2 + 1]) + ivec2(pairs[k + s]).y);
    barrier();
    MULTIPLY(sum, stage, 0, 8);
    barrier();
  }
  OUTPUT(sum, 0);
}
