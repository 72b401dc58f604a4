#version 450
// Both arms assign, and the join takes a phi.
// expect: variables==0 promote.variable-promoted
#include "common.glsl"

void main() {
  Tile t;
  if (gl_SubgroupID == zero) LOAD(t, src, 0); else t = Tile(2.0);
  OUTPUT(t, 0);
}
