#version 450
// The callee's initialized local starts afresh at each call.
// expect: variables==0
#extension GL_EXT_null_initializer : require
#include "common.glsl"

void grow(inout Tile t) {
  float scales[2] = {};
  scales[one] += 2.0;
  t = t * scales[one];
}

void main() {
  Tile t; LOAD(t, src, 0);
  for (uint k = 0; k < three; k++) grow(t);
  OUTPUT(t, 0);
}
