#version 450
// The callee changes the variable that the address comes from.
// flags: --coopt-promote --coopt-number
// expect: loads==3
#include "common.glsl"

uint global = 0;
void advance(inout uint at) { at += 64; }
void advanceGlobal() { global += 64; }

void main() {
  uint at = 0;
  Tile a, b, c;
  LOAD(a, src, at + global); advance(at);
  LOAD(b, src, at + global); advanceGlobal();
  LOAD(c, src, at + global);
  OUTPUT(a, 0); OUTPUT(b, 1); OUTPUT(c, 2);
}
