#version 450
// One subgroup returns first.
// expect: unchanged
#include "common.glsl"

void main() {
  OUTPUT((Tile(1.0)), 0);
  if (gl_SubgroupID == 0) return;
  OUTPUT((Tile(2.0)), 0);
}
