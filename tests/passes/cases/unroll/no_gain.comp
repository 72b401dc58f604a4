#version 450
// Even the Unroll hint is left to the driver when nothing comes of it.
// expect: loops==1 loads==1
#include "common.glsl"

void main() {
  Tile sum = Tile(1.0);
  [[unroll]] for (uint k = 0; k < 4; k++) { Tile t; LOAD(t, src, k * 64); sum = sum + t; }
  OUTPUT(sum, 0);
}
