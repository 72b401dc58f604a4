#version 450
// The first tile is live at the second load anyway.
// flags: --target=intel
// expect: loads==1 number.load-reused
#include "common.glsl"

shared float stage[64];

void main() {
  STAGE(stage, 64);
  Tile a, b;
  LOAD(a, stage, 0);
  LOAD(b, stage, 0);
  OUTPUT((a * 0.5 + b + a), 0);
}
