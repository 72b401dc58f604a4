#version 450
// The loop loads its scale through a pointer that was made before it.
// flags: --redundancy-elimination --coopt-widen
// expect: widen.loop-widened
#include "../product.glsl"

shared float stage[64];

void main() {
  Tile sum = Tile(src[5]);
  for (uint k = 0; k < three; ++k) {
    for (uint s = lane; s < 64; s += 16) stage[s] = src[k * 64 + s] * src[5];
    barrier();
    MULTIPLY(sum, stage, 0, 8);
    barrier();
  }
  OUTPUT(sum, 0);
}
