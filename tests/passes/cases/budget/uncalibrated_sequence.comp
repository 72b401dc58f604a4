#version 450
// No sequence is kept, whatever its length turns out to be.
// flags: --target=intel
// expect: variables==0 sequences.register-pressure
#include "common.glsl"

layout(constant_id = 0) const uint count = 2;

void main() {
  Tile sum = Tile(0.0);
  for (uint row = 0; row < three; row++) {
    for (uint j = 0; j < count; j++) { Tile t; LOAD(t, src, j * 64); sum = sum * 0.5 + t; }
  }
  OUTPUT(sum, 0);
}
