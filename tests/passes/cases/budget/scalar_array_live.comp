#version 450
// An array of scalars that lives across the loop leaves no room for tiles.
// flags: --registers=64
// expect: sequences.register-pressure !sequences.sequence-cached
#include "common.glsl"

layout(constant_id = 0) const uint count = 2;

void main() {
  float scales[48];
  for (uint s = 0; s < 48; s++) scales[s] = src[s + gl_LocalInvocationIndex];
  Tile sum = Tile(0.0);
  for (uint row = 0; row < three; row++) {
    for (uint j = 0; j < count; j++) { Tile t; LOAD(t, src, j * 64); sum = sum * 0.5 + t; }
  }
  OUTPUT(sum, 0);
  dst[512 + gl_LocalInvocationIndex] = scales[five];
}
