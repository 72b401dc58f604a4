#version 450
// Past the barrier, the next subgroup reads the slot.
// expect: loop_stores>=1 carry.shared-with-other-subgroups
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  STAGE(slots, 256);
  Tile t = Tile(1.0);
  for (uint k = 0; k < three; k++) {
    STORE(t + Tile(float(k)), slots, mine);
    barrier();
    LOAD(t, slots, mine + 64);
    barrier();
  }
  OUTPUT(t, 0);
}
