#version 450
// OpCopyMemory writes the tile.
// expect: loads==2 number.may-be-overwritten
// patch: (%\w+) = OpLoad %float (%\w+)\s+(%\w+ = OpAccessChain .*)\s+OpStore (%\w+) \1 => $3 OpCopyMemory $4 $2
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };

void main() {
  uint mine = gl_SubgroupID * 64;
  Tile a, b; LOAD(a, aux, mine);
  uint at = mine + gl_SubgroupInvocationID;
  aux[at] = src[at];
  LOAD(b, aux, mine); OUTPUT(b - a, 0);
}
