#version 450
// One path leaves it.
// expect: unchanged
#include "common.glsl"

void main() {
  OUTPUT((Tile(1.0)), 0);
  if (gl_SubgroupID == 0) OUTPUT((Tile(2.0)), 0);
}
