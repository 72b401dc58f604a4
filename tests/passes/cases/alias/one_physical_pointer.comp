#version 450
// Different offsets from one pointer do.
// expect: loads==1
// execute: address:16=0
#include "../physical.glsl"

void main() {
  uint mine = gl_SubgroupID * 64;
  Tile a, b; LOAD(a, first.at, mine);
  STORE(a + a, first.at, mine + 1024);
  LOAD(b, first.at, mine); OUTPUT(b, 0);
}
