#version 450
// The counter's range keeps the writes past the tile.
// expect: loads==1 number.load-reused
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };

void main() {
  uint base = 1024 + gl_SubgroupID * 1024;
  Tile a, b;
  LOAD(a, aux, base);
  subgroupBarrier();
  for (uint s = 64 + gl_SubgroupInvocationID; s < 256; s += 8) aux[base + s] = -1.0;
  subgroupBarrier();
  LOAD(b, aux, base);
  OUTPUT(a, 0); OUTPUT(b, 1);
}
