#version 450
// Specialization constants are not equal for having equal defaults.
// expect: loads==2
// execute: spec:1=64
#include "common.glsl"

layout(constant_id = 0) const uint P = 0;
layout(constant_id = 1) const uint Q = 0;

void main() {
  Tile a, b; LOAD(a, src, P); LOAD(b, src, Q);
  OUTPUT(a, 0); OUTPUT(b, 1);
}
