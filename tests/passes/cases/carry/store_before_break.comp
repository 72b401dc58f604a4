#version 450
// The same, with a break.
// expect: stores==1 !carry.tile-carried
#include "common.glsl"

void main() {
  for (uint k = 0; k < five; k++) {
    if (k == three + gl_SubgroupID * 9) { OUTPUT((Tile(float(k))), 1); break; }
  }
}
