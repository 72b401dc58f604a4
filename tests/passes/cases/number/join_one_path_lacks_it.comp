#version 450
// Only one arm has loaded the tile.
// expect: loads==2 !number.load-joined
#include "common.glsl"

void main() {
  Tile a, b;
  if (gl_SubgroupID == 0) { LOAD(a, src, 0); OUTPUT(a, 1); }
  LOAD(b, src, 0); OUTPUT(b, 0);
}
