#version 450
// The loop never loads, so the staging needs no barrier. A preload would race with it.
// expect: !sequences.sequence-preloaded
#include "common.glsl"

shared float stage[256];
layout(constant_id = 0) const uint N = 2;

void main() {
  stage[gl_LocalInvocationIndex] = src[gl_LocalInvocationIndex];
  Tile sum = Tile(1.0);
  for (uint i = 0; i < three; i++) {
    if (i < five) continue;
    for (uint j = 0; j < N; j++) { Tile t; LOAD(t, stage, j * 64); sum = sum * 0.5 + t; }
  }
  barrier();
  OUTPUT((sum * stage[3]), 0);
}
