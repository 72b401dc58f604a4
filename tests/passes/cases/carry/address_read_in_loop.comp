#version 450
// In place, every word is read before it is written, so the tile's index must not be read again
// after the loop. That holds even for a program that calls its bindings distinct.
// expect: loop_stores==1 carry.address-read-in-loop
// execute: bind:1=0
#include "common.glsl"

void main() {
  Tile t;
  LOAD(t, src, 1024);
  for (uint k = 0; k < three; ++k) {
    t = t * 2.0;
    STORE(t, dst, 128 + (uint(src[gl_SubgroupID]) & 1) * 128 + gl_SubgroupID * 64);
    if (k + 1 == three) {
      subgroupBarrier();
      if (subgroupElect()) dst[gl_SubgroupID] = src[gl_SubgroupID] + 1.0;
    }
  }
}
