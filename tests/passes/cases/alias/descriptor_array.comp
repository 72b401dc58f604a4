#version 450
// Two elements of a descriptor array may be one buffer.
// expect: loads==2 number.may-be-overwritten
// not-run: the test runner binds no descriptor arrays
#include "common.glsl"

layout(binding = 2) buffer Many { float at[]; } many[2];

void main() {
  uint mine = gl_SubgroupID * 64;
  Tile a, b; LOAD(a, many[0].at, mine);
  STORE(a + a, many[1].at, mine + 1024);
  LOAD(b, many[0].at, mine); OUTPUT(b, 0);
}
