#version 450
// The assignment is uniform, but invocations reach the join over different edges.
// expect: variables==1 promote.divergent-join
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };

void main() {
  Tile t = Tile(1.0);
  if (gl_SubgroupID == 0) {
    t = Tile(2.0);
  } else if (gl_SubgroupInvocationID < 3) {
    aux[gl_LocalInvocationIndex] = 0.0;
  }
  OUTPUT(t, 0);
}
