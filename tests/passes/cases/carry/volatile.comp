#version 450
// Every volatile store is made.
// flags: --assume-in-bounds
// expect: loop_stores==1 carry.volatile
#include "common.glsl"

layout(binding = 2) volatile buffer Aux { float aux[]; };

void main() {
  uint mine = gl_SubgroupID * 64;
  for (uint k = 0; k < three; k++) STORE(Tile(float(k)), aux, mine);
}
