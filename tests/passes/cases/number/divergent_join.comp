#version 450
// Every path has the tile, but invocations arrive over two of them at once.
// expect: loads==2 !number.load-joined
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  STAGE(slots, 256);
  Tile a, b; LOAD(a, slots, mine);
  switch (gl_SubgroupInvocationID & 1) {
    case 7: STORE(a + a, slots, mine); break;
    case 0: dst[512 + gl_LocalInvocationIndex] = 1.0; break;
    default: dst[512 + gl_LocalInvocationIndex] = 2.0;
  }
  LOAD(b, slots, mine); OUTPUT(a + b, 0);
}
