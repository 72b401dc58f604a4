#version 450
// The constant may be out of range where the loop does not run.
// flags: --fast-math
// expect: !fast-math.reciprocal-hoisted
#define five five; float table[2]
#include "common.glsl"

layout(constant_id = 0) const uint WHICH = 1;

void main() {
  for (uint k = 0; k < three; k++) OUTPUT((Tile(src[k] / table[WHICH])), k);
}
