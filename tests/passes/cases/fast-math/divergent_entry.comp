#version 450
// Only a loop that runs proves that the whole subgroup is there.
// flags: --fast-math
// expect: !fast-math.reciprocal-hoisted
#include "common.glsl"

void main() {
  Tile d; LOAD(d, src, 0);
  if (gl_SubgroupInvocationID < 100) {
    for (uint k = 0; k < three; k++) { Tile t; LOAD(t, src, k * 64); OUTPUT(t / d, k); }
  }
}
