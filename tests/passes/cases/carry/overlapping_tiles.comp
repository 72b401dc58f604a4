#version 450
// The two tiles share half their rows.
// flags: --assume-in-bounds
// expect: loop_stores==2 !carry.tile-carried
#include "common.glsl"

void main() {
  uint mine = gl_SubgroupID * 64;
  for (uint k = 0; k < three; k++) {
    Tile a, b;
    LOAD(a, dst, 2 * mine); STORE(a + a, dst, 2 * mine);
    LOAD(b, dst, 2 * mine + 32); STORE(b * 3.0, dst, 2 * mine + 32);
  }
}
