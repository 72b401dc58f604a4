#version 450
// A switch with a fall-through.
// expect: variables==0
#include "common.glsl"

void main() {
  Tile t; LOAD(t, src, 0);
  switch (gl_SubgroupID + one) {
    case 1: t = t + t;
    case 2: t = t * 3.0; break;
    default: t = Tile(0.0);
  }
  OUTPUT(t, 0);
}
