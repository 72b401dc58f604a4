#version 450
// The tile starts in one row of a shared array, and covers the next seven.
// expect: loads==2 number.shared-with-other-subgroups
#include "common.glsl"

shared float rows[16][8];

void main() {
  for (uint r = 0; r < 8; r++) rows[gl_SubgroupID * 8 + r][gl_SubgroupInvocationID] = float(r);
  barrier();
  Tile a, b; LOAD(a, rows[gl_SubgroupID * 8], 0);
  barrier();
  if (gl_LocalInvocationIndex == 0) rows[gl_SubgroupID * 8 + 15][3] = -1.0;
  barrier();
  LOAD(b, rows[gl_SubgroupID * 8], 0); OUTPUT(a, 0); OUTPUT(b, 1);
}
