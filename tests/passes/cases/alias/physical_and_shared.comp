#version 450
// No pointer reaches shared memory.
// expect: loads==1
// execute: address:16=2
#include "../physical.glsl"

shared float stage[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  STAGE(stage, 64);
  Tile a, b; LOAD(a, stage, 0);
  STORE(a + a, first.at, mine);
  LOAD(b, stage, 0); OUTPUT(b, 0);
}
