#version 450
// Only the callback reads the shared tile, so no store to it goes or moves.
// expect: stores==2 loop_stores==2 carry.may-be-read
#extension GL_NV_cooperative_matrix2 : require
#include "common.glsl"

shared float slots[256];
float look(const in uint r, const in uint c, const in float x) {
  return x + slots[gl_SubgroupID * 64 + c];
}

void main() {
  uint mine = gl_SubgroupID * 64;
  Tile t; LOAD(t, src, 0);
  for (uint k = 0; k < three; k++) {
    STORE(t, slots, mine);
    subgroupBarrier();
    coopMatPerElementNV(t, t, look);
    subgroupBarrier();
    OUTPUT(t, k);
  }
}
