#version 450
// We know no habit of AMD's own compiler.
// flags: --target=amd-rdna3
// expect: loads==1 variables==0 !pipeline.left-to-driver
#include "common.glsl"

shared float stage[64];

void main() {
  STAGE(stage, 64);
  Tile a, b;
  LOAD(a, stage, 0);
  LOAD(b, stage, 0);
  OUTPUT((a * 0.5 + b), 0);
}
