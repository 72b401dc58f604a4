#version 450
// Four tiles fit.
// flags: --registers=36
// expect: loads==4 !number.register-pressure
#include "common.glsl"

shared float stage[256];

void main() {
  STAGE(stage, 256);
  Tile a, b, c, d;
  LOAD(a, stage, 0); OUTPUT(a, 0);
  LOAD(b, stage, 64); OUTPUT(b, 1);
  LOAD(c, stage, 128); OUTPUT(c, 2);
  LOAD(d, stage, 192); OUTPUT(d, 3);
  barrier();
  LOAD(a, stage, 0); OUTPUT(a, 4);
  LOAD(b, stage, 64); OUTPUT(b, 5);
  LOAD(c, stage, 128); OUTPUT(c, 6);
  LOAD(d, stage, 192); OUTPUT(d, 7);
}
