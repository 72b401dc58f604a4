#version 450
// Only the third trip's store meets the tile.
// expect: loop_loads==1 hoist.may-be-overwritten
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };

void main() {
  uint base = gl_SubgroupID * 1024;
  Tile sum = Tile(1.0);
  for (uint k = 0; k < five; k++) {
    Tile t; LOAD(t, aux, base + 128); sum = sum + t;
    subgroupBarrier();
    STORE(sum, aux, base + k * 64);
    subgroupBarrier();
  }
  OUTPUT(sum, 0);
}
