#version 450
// Nothing proves that the whole subgroup would run a guard ahead of the loop.
// expect: !hoist.load-hoisted hoist.not-sure-to-run
#include "common.glsl"

void main() {
  if (gl_SubgroupInvocationID < 100) {
    uint k = 0;
    do {
      OUTPUT((Tile(float(k))), k + 4);
      if (one > 0) { Tile t; LOAD(t, src, 0); OUTPUT(t, k); }
    } while (++k < three);
  }
}
