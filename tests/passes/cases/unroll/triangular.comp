#version 450
// The inner count depends on the outer counter, and is zero at first.
// expect: variables==0 loops==0
#include "common.glsl"

void main() {
  Tile t[3];
  for (uint i = 0; i < 3; i++) {
    LOAD(t[i], src, i * 64);
    for (uint j = 0; j < i; j++) t[i] = t[i] + t[j];
  }
  OUTPUT(t[2], 0);
}
