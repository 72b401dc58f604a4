#version 450
// The slots are 32 floats apart, and the tile has 64.
// expect: loads==2 number.shared-with-other-subgroups
#include "common.glsl"

shared float slots[256];

void main() {
  Tile a, b; LOAD(a, src, gl_SubgroupID * 32);
  STORE(a, slots, gl_SubgroupID * 32);
  barrier();
  LOAD(b, slots, gl_SubgroupID * 32); OUTPUT(b, 0);
}
