#version 450
// Two loops fill parts that lie apart, and share one test.
// flags: --coopt-widen
// expect: widen.loop-widened loops==6
#include "../product.glsl"

shared float stage[64];

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 0; k < three; ++k) {
    for (uint s = lane; s < 32; s += 16) stage[s] = src[k * 64 + s];
    for (uint s = lane; s < 32; s += 16) stage[32 + s] = src[k * 64 + 512 + s];
    barrier();
    MULTIPLY(sum, stage, 0, 8);
    barrier();
  }
  OUTPUT(sum, 0);
}
