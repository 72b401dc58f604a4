#version 450
// The barriers that let the neighbour's write in are in a callee.
// expect: loads==2 number.shared-with-other-subgroups
#include "common.glsl"

shared float slots[256];
void meet() { barrier(); }

void main() {
  uint mine = gl_SubgroupID * 64;
  STAGE(slots, 256);
  Tile a, b; LOAD(a, slots, mine);
  meet();
  STORE(a + a, slots, mine + 64);
  meet();
  LOAD(b, slots, mine); OUTPUT(b, 0);
}
