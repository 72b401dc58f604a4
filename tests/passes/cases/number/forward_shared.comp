#version 450
// The stored value replaces the load, and then nothing reads the array.
// expect: loads==1 stores==1 number.store-forwarded unread-shared.shared-memory-removed
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  Tile a, b; LOAD(a, src, mine);
  STORE(a, slots, mine);
  subgroupBarrier();
  LOAD(b, slots, mine); OUTPUT(b, 0);
}
