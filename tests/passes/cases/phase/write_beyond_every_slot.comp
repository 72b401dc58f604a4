#version 450
// No subgroup's write meets any subgroup's tile.
// expect: loads==2 number.load-reused
#include "common.glsl"

shared float slots[512];

void main() {
  STAGE(slots, 512);
  Tile a, b, c; LOAD(a, slots, gl_SubgroupID * 128);
  barrier();
  STORE(a + a, slots, gl_SubgroupID * 128 + 64);
  barrier();
  LOAD(b, slots, gl_SubgroupID * 128); LOAD(c, slots, 64);
  OUTPUT(b + c, 0);
}
