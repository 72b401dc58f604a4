#version 450
// A subgroup barrier does not settle another subgroup's write.
// expect: loads==2 number.earlier-write-unordered
#include "common.glsl"

shared float stage[256];

void main() {
  Tile a, b;
  STAGE(stage, 64);
  stage[gl_LocalInvocationIndex] = -1.0;
  subgroupBarrier();
  LOAD(a, stage, 0);
  barrier();
  LOAD(b, stage, 0); OUTPUT(b, 0);
  if (zero == 1) OUTPUT(a, 1);
}
