#version 450
// The order of a subtraction's operands counts.
// expect: !number.operation-reused
#include "common.glsl"

void main() {
  Tile a, b; LOAD(a, src, 0); LOAD(b, src, 64);
  OUTPUT(a - b, 0); OUTPUT(b - a, 1);
}
