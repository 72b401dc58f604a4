#version 450
// The store is on the way out of the loop, so there is nothing to carry.
// expect: stores==2 !carry.tile-carried
#include "common.glsl"

void main() {
  for (uint k = 0; k < five; k++) {
    if (k == three + gl_SubgroupID * 9) { OUTPUT((Tile(float(k))), 1); return; }
  }
  OUTPUT((Tile(1.0)), 0);
}
