#version 450
// An element is read first.
// expect: stores==2 dead-stores.may-be-read
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };

void main() {
  uint mine = gl_SubgroupID * 64;
  OUTPUT((Tile(1.0)), 0);
  aux[gl_LocalInvocationIndex] = dst[mine + 63];
  OUTPUT((Tile(2.0)), 0);
}
