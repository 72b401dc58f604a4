#version 450
// Each arm ends with the tile in hand, but one has changed it for both.
// expect: loads==3 number.may-be-overwritten
#include "common.glsl"

shared float stage[64];

void main() {
  STAGE(stage, 64);
  Tile t;
  LOAD(t, stage, 0);
  OUTPUT(t, 0);
  barrier();
  if (gl_SubgroupID == 1) {
    stage[gl_SubgroupInvocationID] = 7.0;
    subgroupBarrier();
    LOAD(t, stage, 0);
    OUTPUT(t, 1);
  }
  barrier();
  LOAD(t, stage, 0);
  OUTPUT(t, 2);
}
