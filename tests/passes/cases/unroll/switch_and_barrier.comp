#version 450
// The body breaks out of a switch, and meets at barriers.
// expect: variables==0 loops==0
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  Tile t[2] = {Tile(1.0), Tile(2.0)};
  for (uint k = 0; k < 2; k++) {
    switch (k + gl_SubgroupID) {
      case 0: t[k] = -t[k]; break;
      case 1: if (zero == 0) break;
      default: t[k] = t[k] * 3.0;
    }
    STORE(t[k], slots, mine);
    barrier();
    LOAD(t[1 - k], slots, 64 - mine);
    barrier();
  }
  OUTPUT(t[0], 0); OUTPUT(t[1], 1);
}
