#version 450
// The test fails in the first trip and holds in the last.
// expect: !hoist.load-hoisted
#include "common.glsl"

void main() {
  [[dont_unroll]] for (uint k = 0; k < 6; k++) {
    if (5 - k < one) { Tile t; LOAD(t, src, 0); OUTPUT(t, k); }
  }
}
