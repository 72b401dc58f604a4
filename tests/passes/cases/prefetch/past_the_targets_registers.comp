#version 450
// flags: --coopt-prefetch --registers=24
// expect: unchanged prefetch.register-pressure
#include "../product.glsl"

shared float stage[64];
layout(binding = 2) buffer Wide { vec4 wide[]; };

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 0; k < three; ++k) {
    for (uint i = 0; i < 16; ++i) stage[i % 4 * 16 + lane] = dot(wide[k * 64 + i], vec4(1));
    barrier();
    MULTIPLY(sum, stage, 0, 8);
    barrier();
  }
  OUTPUT(sum, 0);
}
