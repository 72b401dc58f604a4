#version 450
// Each subgroup in turn updates the one tile.
// expect: loop_loads==1 loop_stores==1 carry.shared-with-other-subgroups
#include "common.glsl"

shared float stage[256];

void main() {
  STAGE(stage, 64);
  Tile sum;
  for (uint k = 0; k < three; k++) {
    if (gl_SubgroupID == (k & 1)) { LOAD(sum, stage, 0); STORE(sum + sum, stage, 0); }
    barrier();
  }
  LOAD(sum, stage, 0); OUTPUT(sum, 0);
}
