#version 450
// The stores go, and the barrier stays.
// expect: stores==1 barriers==1 unread-shared.shared-memory-removed
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  STORE(Tile(1.0), slots, mine);
  slots[128 + gl_LocalInvocationIndex] = 2.0;
  barrier();
  OUTPUT((Tile(3.0)), 0);
}
