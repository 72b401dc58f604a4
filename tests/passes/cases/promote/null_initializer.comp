#version 450
// Mesa mishandles null matrices, so the initializer becomes a fill with zero.
// expect: variables==0
#extension GL_EXT_null_initializer : require
#include "common.glsl"

void main() {
  Tile t[2] = {};
  LOAD(t[1], src, 0);
  t[0][1] = 5.0;
  OUTPUT(t[0] - t[1], 0);
}
