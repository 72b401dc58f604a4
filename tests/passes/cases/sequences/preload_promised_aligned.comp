#version 450
// The promise holds only where the loop loads.
// expect: !sequences.sequence-preloaded
// patch: (OpCooperativeMatrixLoadKHR .*) (MakePointerVisible\S+) => $1 Aligned|$2 32
#include "common.glsl"

shared float stage[256];
layout(constant_id = 0) const uint N = 2;

void main() {
  STAGE(stage, 256);
  Tile sum = Tile(1.0);
  for (uint i = 0; i < three; i++) {
    if (i < five) continue;
    for (uint j = 0; j < N; j++) { Tile t; LOAD(t, stage, j * 4); sum = sum * 0.5 + t; }
  }
  OUTPUT(sum, 0);
}
