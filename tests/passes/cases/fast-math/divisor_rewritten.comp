#version 450
// The divisor is read from memory that the loop writes.
// flags: --fast-math
// expect: !fast-math.reciprocal-hoisted
#include "common.glsl"

float divisor = 3.0;

void main() {
  for (uint k = 0; k < three; k++) { OUTPUT((Tile(src[k] / divisor)), k); divisor += 1.0; }
}
