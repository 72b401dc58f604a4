#version 450
// Two tiles that feed each other.
// flags: --assume-in-bounds
// expect: loop_loads==0 loop_stores==0
#include "common.glsl"

void main() {
  uint mine = gl_SubgroupID * 64;
  for (uint k = 0; k < three; k++) {
    Tile a, b; LOAD(a, dst, mine); LOAD(b, dst, mine + 128);
    OUTPUT(b, 0); OUTPUT(a + b, 1);
  }
}
