#version 450
// The tile leaves both loops.
// flags: --assume-in-bounds
// expect: loop_loads==0 loop_stores==0
#include "common.glsl"

void main() {
  uint mine = gl_SubgroupID * 64;
  for (uint i = 0; i < three; i++) {
    for (uint j = 0; j < one + gl_SubgroupID; j++) {
      Tile sum; LOAD(sum, dst, mine);
      STORE(sum + sum, dst, mine);
    }
  }
}
