#version 450
// And here that location is in the tile.
// expect: loads==2 number.may-be-overwritten
#include "common.glsl"

layout(binding = 0) buffer Words { uint words[]; };

void main() {
  uint mine = gl_SubgroupID * 64;
  Tile a, b; LOAD(a, src, mine);
  subgroupBarrier();
  atomicAdd(words[mine + 9], 1u);
  subgroupBarrier();
  LOAD(b, src, mine); OUTPUT(a, 0); OUTPUT(b, 1);
}
