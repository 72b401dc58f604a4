#version 450
// The bound is computed in the last trip of the loop before.
// expect: loads==2 loops==0
#include "common.glsl"

void main() {
  Tile sum = Tile(0.0), t;
  uint n;
  for (uint i = 0;; ++i) {
    if (i * i >= 9) {
      n = i + 1;
      break;
    }
  }
  for (uint j = 0; j < n; ++j) {
    LOAD(t, src, (j & 1) * 64);
    sum = sum + t;
  }
  OUTPUT(sum, 0);
}
