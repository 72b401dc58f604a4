#version 450
// One subgroup writes while the other is in a loop that never loads.
// expect: !sequences.sequence-preloaded
#include "common.glsl"

shared float stage[256];
layout(constant_id = 0) const uint N = 2;

void main() {
  STAGE(stage, 256);
  Tile sum = Tile(1.0);
  if (gl_SubgroupID == 0) {
    stage[gl_SubgroupInvocationID] = 7.0;
  } else {
    for (uint i = 0; i < three; i++) {
      if (i < five) continue;
      for (uint j = 0; j < N; j++) { Tile t; LOAD(t, stage, j * 64); sum = sum * 0.5 + t; }
    }
  }
  barrier();
  OUTPUT((sum * stage[3]), 0);
}
