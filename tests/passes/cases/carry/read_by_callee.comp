#version 450
// A call in the loop reads the tile.
// expect: loop_stores==1 carry.may-be-read
#include "common.glsl"

shared float slots[256];
float peek() { return slots[gl_SubgroupID * 64 + 9]; }

void main() {
  uint mine = gl_SubgroupID * 64;
  for (uint k = 0; k < three; k++) {
    STORE(Tile(float(k)), slots, mine);
    subgroupBarrier();
    dst[k * 16 + gl_LocalInvocationIndex] = peek();
    subgroupBarrier();
  }
}
