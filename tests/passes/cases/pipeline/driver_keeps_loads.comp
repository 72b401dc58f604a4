#version 450
// NVK does not merge them.
// flags: --target=nvk
// expect: loads==1 !pipeline.left-to-driver
#include "common.glsl"

shared float stage[64];

void main() {
  STAGE(stage, 64);
  Tile a, b;
  LOAD(a, stage, 0);
  LOAD(b, stage, 0);
  OUTPUT((a * 0.5 + b), 0);
}
