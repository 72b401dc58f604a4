#version 450
// Repeating the first store after an idle loop would race with it, so the last store is conditional.
// flags: --coopt-promote --coopt-carry --coopt-promote --coopt-cleanup
// expect: carry.tile-carried OpBranchConditional==2
#include "common.glsl"

shared float slots[128];

void main() {
  STORE(Tile(1.0), slots, gl_SubgroupID * 64);
  for (uint k = 0; k < zero; k++) STORE(Tile(2.0), slots, gl_SubgroupID * 64);
  subgroupBarrier();
  Tile t; LOAD(t, slots, gl_SubgroupID * 64); OUTPUT(t, 0);
}
