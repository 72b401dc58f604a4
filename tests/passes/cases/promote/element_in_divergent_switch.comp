#version 450
// The cases fall through to the only break.
// expect: variables==1 promote.divergent-element-access
#include "common.glsl"

void main() {
  Tile t; LOAD(t, src, 0);
  switch (gl_SubgroupInvocationID) {
    case 0: t[0] = -1.0;
    case 1: t[1] = -2.0;
    default: break;
  }
  OUTPUT(t, 0);
}
