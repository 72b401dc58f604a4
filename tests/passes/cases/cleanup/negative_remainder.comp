#version 450
// Its value is up to the driver.
// flags: --coopt-promote --coopt-cleanup
// expect: OpSMod==1
#include "common.glsl"

void main() {
  int negative = -7;
  OUTPUT((Tile(float(negative % 3))), 0);
}
