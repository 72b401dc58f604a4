#version 450
// Condition 2: the first load races with the staging, and only the second is sure to see it.
// expect: loads==2 number.earlier-write-unordered
#include "common.glsl"

shared float stage[256];

void main() {
  Tile a, b;
  STAGE(stage, 64);
  stage[gl_LocalInvocationIndex] = -1.0;
  LOAD(a, stage, 0);
  barrier();
  LOAD(b, stage, 0); OUTPUT(b, 0);
  if (zero == 1) OUTPUT(a, 1);
}
