#version 450
// Drivers differ on where the lines of a tile lie in an array with padding.
// expect: loads==2 number.may-be-overwritten
#include "common.glsl"

layout(binding = 2, std140) buffer Aux { float aux[512]; };

void main() {
  Tile a, b; LOAD(a, aux, 0);
  aux[20] = 1.0;
  LOAD(b, aux, 0); OUTPUT(a + b, 0);
}
