#version 450
// The barrier after the write is on one path only.
// expect: loads==2 number.earlier-write-unordered
#include "common.glsl"

shared float stage[256];

void main() {
  Tile a, b;
  STAGE(stage, 64);
  stage[gl_LocalInvocationIndex] = -1.0;
  if (zero == 1) barrier();
  LOAD(a, stage, 0);
  barrier();
  LOAD(b, stage, 0); OUTPUT(b, 0);
  if (zero == 1) OUTPUT(a, 1);
}
