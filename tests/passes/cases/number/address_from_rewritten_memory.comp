#version 450
// The index table changes between the two reads.
// expect: loads==2
#include "common.glsl"

shared uint index;

void main() {
  Tile a, b;
  if (gl_LocalInvocationIndex == 0) index = 64;
  barrier();
  LOAD(a, src, index);
  barrier();
  if (gl_LocalInvocationIndex == 0) index = 128;
  barrier();
  LOAD(b, src, index);
  OUTPUT(a, 0); OUTPUT(b, 1);
}
