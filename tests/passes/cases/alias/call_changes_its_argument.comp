#version 450
// The callee gets the variable that holds the address, and changes it.
// flags: --coopt-promote --coopt-number
// expect: loads==2
// patch: (OpFunctionCall %void %\w+) %param => $1 %at
#include "common.glsl"

void advance(uint x) { x += 64; }

void main() {
  uint at = zero;
  Tile a, b; LOAD(a, src, at);
  advance(at);
  LOAD(b, src, at); OUTPUT(a + b, 0);
}
