#version 450
// Only the second load is sure to see what the subgroup wrote.
// expect: loads==2 number.earlier-write-unordered
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  STAGE(slots, 256);
  slots[mine + gl_SubgroupInvocationID] = 0.0;
  Tile a, b; LOAD(a, slots, mine);
  subgroupBarrier();
  LOAD(b, slots, mine); OUTPUT(a + b, 0);
}
