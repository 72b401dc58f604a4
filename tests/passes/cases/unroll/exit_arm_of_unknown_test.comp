#version 450
// That arm is laid out after the known test, and may run in any trip.
// expect: variables==0 loops==0
#include "common.glsl"

void main() {
  Tile t[4];
  for (uint i = 0;; ++i) {
    LOAD(t[i], src, i * 64);
    if (i != three) {
      if (i == 3) break;
    } else {
      for (uint j = 0; j < i; ++j) OUTPUT(t[j], j);
      break;
    }
  }
}
