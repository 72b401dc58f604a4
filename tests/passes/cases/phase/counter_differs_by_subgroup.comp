#version 450
// Each subgroup leaves the loop with another count, so the count does not cancel out.
// expect: loads==2 number.shared-with-other-subgroups
#include "common.glsl"

shared float slots[256];

void main() {
  STAGE(slots, 256);
  uint k = 0;
  while (k < gl_SubgroupID) k++;
  Tile a, b; LOAD(a, slots, k * 64);
  barrier();
  STORE(a + a, slots, k * 64 + 64);
  barrier();
  LOAD(b, slots, k * 64); OUTPUT(b, 0);
}
