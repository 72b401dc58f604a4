#version 450
// If the inner test fails in the first trip, it fails in all.
// expect: loop_loads==0 hoist.load-hoisted
#include "common.glsl"

void main() {
  Tile sum = Tile(1.0);
  for (uint k = 0; k < five; k++) {
    if (k < gl_SubgroupID * three) { Tile t; LOAD(t, src, 64); sum = sum + t; }
  }
  OUTPUT(sum, 0);
}
