#version 450
// There is room to keep one tile, and the one that a loop reloads saves more.
// flags: --registers=20 --coopt-promote --coopt-number --coopt-cleanup
// expect: loop_loads==0 loads==4 number.register-pressure
#include "common.glsl"

shared float stage[192];

void main() {
  STAGE(stage, 192);
  Tile once, often, other;
  LOAD(often, stage, 64); OUTPUT(often, 0);
  LOAD(once, stage, 0); OUTPUT(once, 1);
  LOAD(other, stage, 128); OUTPUT(other, 2);
  LOAD(once, stage, 0); OUTPUT(once, 3);
  for (uint k = 0; k < three; k++) { LOAD(often, stage, 64); OUTPUT(often, 4 + k); }
}
