#version 450
// So does one in which only scalars could be tidied.
// expect: unchanged
#include "common.glsl"

void main() {
  uint slot = 1;
  for (uint k = 0; k < 2; k++) OUTPUT((Tile(2.0)), slot + k);
}
