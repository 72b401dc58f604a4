#version 450
// Only the driver knows how many elements an invocation holds.
// expect: variables==1 loops==1 promote.dynamic-element-index unroll.unknown-trip-count
#include "common.glsl"

void main() {
  Tile t; LOAD(t, src, 0);
  for (int i = 0; i < t.length(); i++) t[i] += 1.0;
  OUTPUT(t, 0);
}
