#version 450
// The loop restages another array.
// expect: loop_loads==1 hoist.load-hoisted
#include "common.glsl"

shared float stage[256], slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  STAGE(stage, 64);
  Tile sum = Tile(1.0);
  for (uint k = 0; k < three; k++) {
    STORE(sum, slots, mine);
    barrier();
    Tile q, t; LOAD(q, stage, 0); LOAD(t, slots, 64 - mine);
    sum = q + t;
    barrier();
  }
  OUTPUT(sum, 0);
}
