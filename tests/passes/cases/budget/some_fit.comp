#version 450
// Three tiles fit, so one of the four is loaded again.
// flags: --registers=28
// expect: loads==5 number.load-reused number.register-pressure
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
