#version 450
// This compiler may keep both loads, so their merging has to fit.
// flags: --target=intel
// expect: loads==3 number.register-pressure
#include "common.glsl"

void main() {
  Tile a, b;
  LOAD(a, src, 0); OUTPUT(a, 0);
  LOAD(b, src, 64); OUTPUT(b, 1);
  LOAD(a, src, 0); OUTPUT(a, 2);
}
