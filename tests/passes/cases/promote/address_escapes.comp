#version 450
// Without inlining, a variable that a callee is handed stays.
// flags: --coopt-promote
// expect: variables>=1 promote.address-escapes
#include "common.glsl"

void twice(inout Tile t) { t = t + t; }

void main() {
  Tile t; LOAD(t, src, 0);
  twice(t);
  OUTPUT(t, 0);
}
