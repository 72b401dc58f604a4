#version 450
// A barrier in each arm orders nothing between invocations that take different ones.
// expect: loads==2 number.earlier-write-unordered
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  STAGE(slots, 256);
  slots[mine + gl_SubgroupInvocationID] = 0.0;
  if (gl_SubgroupInvocationID < 100) subgroupBarrier(); else subgroupBarrier();
  Tile a, b; LOAD(a, slots, mine);
  subgroupBarrier();
  LOAD(b, slots, mine); OUTPUT(a + b, 0);
}
