#version 450
// A vector view of the binding writes the tile's last row.
// expect: loads==2 number.may-be-overwritten
#include "common.glsl"

layout(binding = 0) buffer Vectors { vec4 vectors[]; };

void main() {
  uint mine = gl_SubgroupID * 64;
  Tile a, b; LOAD(a, src, mine);
  subgroupBarrier();
  if (subgroupElect()) vectors[gl_SubgroupID * 16 + 15] = vec4(-1.0);
  subgroupBarrier();
  LOAD(b, src, mine); OUTPUT(a, 0); OUTPUT(b, 1);
}
