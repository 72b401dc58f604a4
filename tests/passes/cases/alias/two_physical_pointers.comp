#version 450
// Different offsets from two pointers prove nothing.
// expect: loads==2 number.may-be-overwritten
// execute: address:16=0 address:24=0
#include "../physical.glsl"

void main() {
  uint mine = gl_SubgroupID * 64;
  Tile a, b; LOAD(a, first.at, mine);
  STORE(a + a, second.at, mine + 1024);
  LOAD(b, first.at, mine); OUTPUT(b, 0);
}
