#version 450
// Neither sum dominates the other.
// expect: !number.operation-reused
#include "common.glsl"

void main() {
  Tile t; LOAD(t, src, 0);
  if (gl_SubgroupID == 0) OUTPUT(t + t, 0); else OUTPUT(t + t, 1);
}
