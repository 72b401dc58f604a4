#version 450
// Each invocation has its own Private variables.
// expect: promote.divergent-element-access
#include "common.glsl"

uint lane;

void main() {
  lane = gl_SubgroupInvocationID;
  Tile t = Tile(1.0);
  if (lane > 3) t[0] = 2.0;
  OUTPUT(t, 0);
}
