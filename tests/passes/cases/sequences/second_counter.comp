#version 450
// The address follows a second counter, which starts afresh but steps differently.
// expect: sequences.unknown-trip-count !sequences.sequence-cached
#include "common.glsl"

layout(constant_id = 0) const uint N = 3;

void main() {
  Tile sum = Tile(1.0);
  for (uint i = 0; i < three; i++) {
    for (uint j = 0, at = 0; j < N; j++, at += 64 * i) {
      Tile t;
      LOAD(t, src, at);
      sum = sum * 0.5 + t;
    }
  }
  OUTPUT(sum, 0);
}
