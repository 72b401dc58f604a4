#version 450
// The same, though the barrier right after the loop proves that all leave it.
// expect: loads==2 number.shared-with-other-subgroups
#include "common.glsl"

shared float slots[256];

void main() {
  uint k = 0;
  while (k < gl_SubgroupID) k++;
  for (uint r = 0; r < 16; r++) slots[r * 16 + gl_LocalInvocationIndex] = float(r);
  barrier();
  Tile a, b; LOAD(a, slots, k * 64);
  barrier();
  STORE(a + a, slots, k * 64 + 64);
  barrier();
  LOAD(b, slots, k * 64); OUTPUT(b, 0);
}
