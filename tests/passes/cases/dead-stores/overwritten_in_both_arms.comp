#version 450
// Every path overwrites it.
// expect: stores==2 dead-stores.store-overwritten
#include "common.glsl"

void main() {
  OUTPUT((Tile(1.0)), 0);
  if (gl_SubgroupID == 0) OUTPUT((Tile(2.0)), 0); else OUTPUT((Tile(3.0)), 0);
}
