#version 450
// The inner loop moves through tiles, and the outer one's tile is stored on its way out.
// flags: --assume-in-bounds
// expect: carry.tile-carried
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };

void main() {
  uint mine = gl_SubgroupID * 64;
  for (uint i = 0; i < three; i++) {
    OUTPUT((Tile(float(i))), 0);
    for (uint k = 0; k < three; k++) {
      if (i + k == three + gl_SubgroupID * 9) return;
      STORE(Tile(float(i)), aux, mine + k * 128);
    }
  }
}
