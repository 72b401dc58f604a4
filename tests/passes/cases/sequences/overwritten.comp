#version 450
// Each trip writes the tile that the next one loads.
// expect: sequences.may-be-overwritten !sequences.sequence-cached
#include "common.glsl"

layout(constant_id = 0) const uint N = 2;

void main() {
  uint base = gl_SubgroupID * 1024;
  for (uint i = 0; i < three; i++) {
    for (uint j = 0; j < N; j++) {
      Tile t; LOAD(t, dst, base + j * 64);
      STORE(t + t, dst, base + j * 64 + 64);
    }
  }
}
