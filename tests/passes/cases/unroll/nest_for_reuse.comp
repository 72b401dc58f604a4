#version 450
// A 2x3 block of products needs five tiles.
// expect: loads==5 loops==0
#include "common.glsl"

void main() {
  for (uint i = 0; i < 2; i++) {
    for (uint j = 0; j < 3; j++) {
      Tile a, b; LOAD(a, src, i * 64); LOAD(b, src, 512 + j * 64);
      OUTPUT(a * b, i * 3 + j);
    }
  }
}
