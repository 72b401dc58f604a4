#version 450
// A function cannot see what its caller writes after it.
// expect: !sequences.sequence-preloaded
// flags: --coopt-promote --coopt-sequences
#include "common.glsl"

shared float stage[256];
layout(constant_id = 0) const uint N = 2;

void Sum() {
  barrier();
  Tile sum = Tile(1.0);
  for (uint i = 0; i < three; i++) {
    if (i < five) continue;
    for (uint j = 0; j < N; j++) { Tile t; LOAD(t, stage, j * 64); sum = sum * 0.5 + t; }
  }
  OUTPUT(sum, 0);
}

void main() {
  Sum();
  stage[gl_LocalInvocationIndex] = 7.0;
}
