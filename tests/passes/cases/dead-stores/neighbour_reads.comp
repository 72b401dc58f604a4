#version 450
// The other subgroup reads it past a barrier.
// expect: stores==4 !dead-stores.store-overwritten
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  Tile t;
  STAGE(slots, 256);
  STORE(Tile(1.0), slots, mine);
  barrier();
  LOAD(t, slots, mine + 64); OUTPUT(t, 0);
  barrier();
  STORE(Tile(2.0), slots, mine);
  barrier();
  LOAD(t, slots, mine + 64); OUTPUT(t, 1);
}
