#version 450
// An array of 5,000 matrices stays whole.
// expect: variables==1 promote.too-many-parts
// not-run: the array is too large for lavapipe to compile quickly
#include "common.glsl"

void main() {
  Tile t[5000]; LOAD(t[7], src, 0);
  OUTPUT(t[7], 0);
}
