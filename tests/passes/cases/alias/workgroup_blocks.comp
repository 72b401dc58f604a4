#version 450
// A store through one block changes what the other holds.
// expect: loads==2 stores==2 number.may-be-overwritten
#extension GL_EXT_shared_memory_block : require
#include "common.glsl"

shared First { float first[128]; };
shared Second { float second[128]; };

void main() {
  uint mine = gl_SubgroupID * 64;
  STAGE(first, 128);
  Tile a, b; LOAD(a, first, mine);
  subgroupBarrier();
  STORE(a + a, second, mine);
  subgroupBarrier();
  LOAD(b, first, mine); OUTPUT(b, 0);
}
