#version 450
// `<=` takes a bound that is one short of a multiple.
// flags: --coopt-widen
// expect: widen.loop-widened
// execute: spec:0=19
// execute: spec:0=20
#include "../product.glsl"

layout(constant_id = 0) const uint SIZE = 20;
shared float stage[64];

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 0; k < three; ++k) {
    for (uint s = lane; s < 64; s += 16) stage[s] = s <= SIZE * one - 1 ? src[k * 64 + s] : 1.0;
    barrier();
    MULTIPLY(sum, stage, 0, 8);
    barrier();
  }
  OUTPUT(sum, 0);
}
