#version 450
// expect: loop_stores==0 carry.tile-carried
// execute: bind:1=0
#include "common.glsl"

void main() {
  Tile t;
  LOAD(t, src, 1024);
  uint side = uint(src[gl_SubgroupID]) & 1;
  for (uint k = 0; k < three; ++k) {
    t = t * 2.0;
    STORE(t, dst, 128 + side * 128 + gl_SubgroupID * 64);
  }
}
