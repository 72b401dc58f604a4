#version 450
// The array's length is a specialization constant.
// expect: variables==1 promote.unknown-array-length
// execute: spec:0=3
#include "common.glsl"

layout(constant_id = 0) const uint N = 1;

void main() {
  Tile t[N]; LOAD(t[0], src, 0);
  OUTPUT(t[0], 0);
}
