#version 450
// The loop needs all its registers while the tile is in memory.
// flags: --registers=20 --assume-in-bounds
// expect: loop_stores==1 carry.register-pressure
#include "common.glsl"

void main() {
  for (uint k = 0; k < three; k++) {
    Tile a, b, sum;
    LOAD(a, src, k * 64); LOAD(b, src, k * 64 + 512);
    a = a * b;
    LOAD(sum, dst, gl_SubgroupID * 64);
    OUTPUT(sum + a, 0);
  }
}
