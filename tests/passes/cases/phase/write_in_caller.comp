#version 450
// A function cannot tell what its caller left unordered.
// flags: --coopt-promote --coopt-number
// expect: loads==2 number.earlier-write-unordered
#include "common.glsl"

shared float stage[256];
void use() {
  Tile a, b; LOAD(a, stage, 0);
  barrier();
  LOAD(b, stage, 0); OUTPUT(b, 0);
  if (zero == 1) OUTPUT(a, 1);
}

void main() {
  STAGE(stage, 64);
  stage[gl_LocalInvocationIndex] = -1.0;
  use();
}
