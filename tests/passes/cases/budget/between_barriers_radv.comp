#version 450
// This compiler merges no barriers, so a load may come between two.
// flags: --target=radv-rdna4
// expect: hoist.load-hoisted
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
