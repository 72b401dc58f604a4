#version 450
// The same tile ends before float 64.
// expect: loads==1 number.load-reused
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };
layout(binding = 2) buffer Wide { uvec4 wide[]; };

void main() {
  uint base = 1024 + gl_SubgroupID * 1024;
  Tile a, b;
  coopMatLoad(a, wide, 256 + gl_SubgroupID * 256, 2, ROWS);
  subgroupBarrier();
  aux[base + 64 + (gl_SubgroupInvocationID & 7)] = -1.0;
  subgroupBarrier();
  coopMatLoad(b, wide, 256 + gl_SubgroupID * 256, 2, ROWS);
  OUTPUT(a, 0); OUTPUT(b, 1);
}
