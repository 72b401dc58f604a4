#version 450
// The whole subgroup takes the branch.
// expect: variables==0
#include "common.glsl"

void main() {
  Tile t; LOAD(t, src, 0);
  if (gl_SubgroupID == one) t[1] = -1.0;
  OUTPUT(t, 0);
}
