#version 450
// The index comes from a push constant.
// expect: variables==1 promote.dynamic-array-index
#include "common.glsl"

void main() {
  Tile t[2]; LOAD(t[0], src, 0); LOAD(t[1], src, 64);
  OUTPUT(t[one], 0);
}
