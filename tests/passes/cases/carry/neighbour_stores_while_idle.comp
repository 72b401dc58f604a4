#version 450
// One subgroup's loop makes no store, while the other subgroup writes its slot.
// expect: loop_stores==0 OpBranchConditional==3
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  STORE(Tile(1.0), slots, mine);
  barrier();
  if (gl_SubgroupID == 0) {
    STORE(Tile(7.0), slots, 64);
  } else {
    for (uint k = 0; k < zero; k++) {
      Tile sum;
      LOAD(sum, slots, mine);
      STORE(sum + sum, slots, mine);
    }
  }
  barrier();
  Tile t; LOAD(t, slots, mine); OUTPUT(t, 0);
}
