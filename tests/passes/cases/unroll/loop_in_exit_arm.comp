#version 450
// The exit arm runs in the trip that ends the loop.
// expect: variables==0 loops==0
#include "common.glsl"

void main() {
  Tile t[4];
  for (uint i = 0;; ++i) {
    LOAD(t[i], src, i * 64);
    if (i == 3) {
      for (uint j = 0; j < i; ++j) OUTPUT(t[j], j);
      break;
    }
  }
}
