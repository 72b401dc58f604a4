#version 450
// The stride counts vectors of 16 bytes, so the last row starts at float 56.
// expect: loads==2 number.may-be-overwritten
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };
layout(binding = 2) buffer Wide { uvec4 wide[]; };

void main() {
  uint base = 1024 + gl_SubgroupID * 1024;
  Tile a, b;
  coopMatLoad(a, wide, 256 + gl_SubgroupID * 256, 2, ROWS);
  subgroupBarrier();
  aux[base + 56 + (gl_SubgroupInvocationID & 7)] = -1.0;
  subgroupBarrier();
  coopMatLoad(b, wide, 256 + gl_SubgroupID * 256, 2, ROWS);
  OUTPUT(a, 0); OUTPUT(b, 1);
}
