#version 450
// flags: --merge-blocks --coopt-prefetch --merge-blocks
// expect: prefetch.load-prefetched
#include "../product.glsl"

shared float stage[64];
void main() {
  Tile sum = Tile(0.0);
  uint k = 0;
  do {
    stage[lane] = src[k * 16 + lane];
    barrier();
    for (uint j = 0; j < five; ++j) MULTIPLY(sum, stage, 0, 0);
    barrier();
  } while (++k < three);
  OUTPUT(sum, 0);
}
