#version 450
// The last store wins, and in one subgroup there is none.
// expect: loop_stores==0 carry.tile-carried
#include "common.glsl"

void main() {
  for (uint k = 0; k < five; k++) {
    Tile t; LOAD(t, src, k * 64);
    if (k + 1 == three * gl_SubgroupID) OUTPUT(t, 0);
  }
}
