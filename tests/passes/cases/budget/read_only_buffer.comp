#version 450
// The driver merges these loads itself, so declining would save no register.
// flags: --registers=8
// expect: loads==2 !number.register-pressure
#include "common.glsl"

void main() {
  Tile a, b;
  LOAD(a, src, 0); OUTPUT(a, 0);
  LOAD(b, src, 64); OUTPUT(b, 1);
  LOAD(a, src, 0); OUTPUT(a, 2);
}
