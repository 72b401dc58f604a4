#version 450
// Unrolled, the loop's first barrier merges with the one before it, unless a load comes between.
// flags: --target=nvk
// expect: hoist.parts-barriers !hoist.load-hoisted
#include "common.glsl"

shared float stage[64];
layout(constant_id = 0) const uint count = 2;

void main() {
  Tile sum = Tile(0.0);
  STAGE(stage, 64);
  [[unroll]] for (uint k = 0; k < count; k++) {
    barrier();
    Tile q;
    LOAD(q, stage, 0);
    sum = sum * 0.5 + q;
  }
  OUTPUT(sum, 0);
}
