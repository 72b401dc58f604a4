#version 450
// Without the flag, each load may give zeros instead.
// expect: loop_loads==2 loop_stores==1 carry.may-be-out-of-bounds
#include "common.glsl"

void main() {
  uint mine = gl_SubgroupID * 64;
  for (uint k = 0; k < three; k++) {
    Tile sum, t; LOAD(sum, dst, mine); LOAD(t, src, k * 64);
    STORE(sum + t, dst, mine);
  }
}
