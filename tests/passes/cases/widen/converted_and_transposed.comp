#version 450
// The stores need not be neighbors.
// flags: --coopt-widen
// expect: widen.loop-widened
#include "../product.glsl"

layout(binding = 0) buffer Halves { vec4 skipped; int16_t halves[]; };
shared float stage[64];

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 0; k < three; ++k) {
    for (uint s = lane; s < 64; s += 16) stage[s % 8 * 8 + s / 8] = float(halves[k * 64 + s] >> 4);
    barrier();
    MULTIPLY(sum, stage, 0, 8);
    barrier();
  }
  OUTPUT(sum, 0);
}
