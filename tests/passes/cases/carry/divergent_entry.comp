#version 450
// Each exit is uniform, but nothing proves that the way in is.
// expect: carry.divergent-exit !carry.tile-carried
#include "common.glsl"

void main() {
  if (gl_SubgroupInvocationID < 100) {
    for (uint k = 0; k < three; k++) {
      OUTPUT((Tile(float(k))), 0);
      if (k == five) { OUTPUT((Tile(7.0)), 1); return; }
    }
    OUTPUT((Tile(8.0)), 2);
  }
}
