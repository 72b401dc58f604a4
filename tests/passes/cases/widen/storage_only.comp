#version 450
// Without the Int16 capability, no vector of them can be made.
// flags: --coopt-widen
// expect: widen.loop-widened
#include "../product.glsl"

layout(binding = 0) buffer Halves { int16_t halves[]; };
shared float stage[64];

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 0; k < three; ++k) {
    for (uint s = lane; s < 64; s += 16) stage[s] = float(int(halves[k * 64 + s]));
    barrier();
    MULTIPLY(sum, stage, 0, 8);
    barrier();
  }
  OUTPUT(sum, 0);
}
