#version 450
// A stand-alone memory barrier can pair with code anywhere.
// expect: loads==2 number.may-synchronize
#include "common.glsl"

shared float stage[256];

void main() {
  STAGE(stage, 64);
  Tile a, b; LOAD(a, stage, 0);
  memoryBarrierShared();
  LOAD(b, stage, 0); OUTPUT(a + b, 0);
}
