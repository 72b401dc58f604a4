#version 450
// Only the length of the buffer is left to test, once for the outer loop.
// flags: --coopt-widen
// expect: widen.loop-widened OpArrayLength==1 loops==4 barriers==4
// has: OpLoad %v4uint
#include "../product.glsl"

shared float stage[64];

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 0; k < three; ++k) {
    for (uint s = lane; s < 64; s += 16) stage[s] = src[k * 64 + s];
    barrier();
    MULTIPLY(sum, stage, 0, 8);
    barrier();
  }
  OUTPUT(sum, 0);
}
