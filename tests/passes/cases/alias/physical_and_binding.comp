#version 450
// A physical pointer may point into any buffer.
// expect: loads==2 number.may-be-overwritten
// execute: address:16=0
#include "../physical.glsl"

void main() {
  uint mine = gl_SubgroupID * 64;
  Tile a, b; LOAD(a, src, mine);
  STORE(a + a, first.at, mine);
  LOAD(b, src, mine); OUTPUT(b, 0);
}
