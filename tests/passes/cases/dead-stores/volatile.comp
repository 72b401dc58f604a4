#version 450
// Every volatile store is made.
// expect: unchanged
#include "common.glsl"

layout(binding = 2) volatile buffer Aux { float aux[]; };

void main() {
  uint mine = gl_SubgroupID * 64;
  STORE(Tile(1.0), aux, mine);
  STORE(Tile(2.0), aux, mine);
}
