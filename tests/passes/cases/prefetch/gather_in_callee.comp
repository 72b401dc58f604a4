#version 450
// flags: --coopt-prefetch
// expect: prefetch.load-prefetched
#include "../product.glsl"

shared float stage[64];
float fetch(uint at) { return src[uint(src[at]) * 3]; }

void main() {
  Tile sum = Tile(0.0);
  uint k = 0;
  do {
    for (uint s = lane; s < 64; s += 16) stage[s] = fetch(k * 64 + s);
    barrier();
    MULTIPLY(sum, stage, 0, 8);
    barrier();
  } while (++k < three);
  OUTPUT(sum, 0);
}
