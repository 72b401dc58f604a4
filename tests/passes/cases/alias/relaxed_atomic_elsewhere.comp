#version 450
// A relaxed atomic affects only its own location.
// expect: loads==1
#include "common.glsl"

shared float stage[256];
shared uint counter;

void main() {
  STAGE(stage, 64);
  Tile a, b; LOAD(a, stage, 0);
  atomicAdd(counter, 1u);
  LOAD(b, stage, 0); OUTPUT(a + b, 0);
}
