#version 450
// Invocations leave the loop apart, after the last store.
// expect: loop_stores==1 carry.divergent-exit
#include "common.glsl"

void main() {
  for (uint k = 0; k < three; k++) {
    OUTPUT((Tile(float(k))), 0);
    if (k + 1 == three && gl_SubgroupInvocationID < 3) return;
  }
}
