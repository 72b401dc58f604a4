#version 450
// The moved load and store would each need a barrier that only one subgroup meets.
// expect: barriers==2 loop_stores==1 carry.divergent-exit
// not-run: lavapipe abandons a subgroup that meets more barriers than its neighbor
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  if (gl_SubgroupID != one) return;
  for (uint r = 0; r < 8; r++) slots[mine + r * 8 + gl_SubgroupInvocationID] = float(r);
  for (uint k = 0; k < three; k++) {
    subgroupBarrier();
    Tile sum; LOAD(sum, slots, mine); STORE(sum + sum, slots, mine);
    subgroupBarrier();
  }
  dst[gl_LocalInvocationIndex] = slots[mine + 9 * gl_SubgroupInvocationID];
}
