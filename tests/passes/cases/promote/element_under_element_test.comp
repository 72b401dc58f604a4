#version 450
// Each invocation holds other elements, so a test of one is divergent.
// expect: variables>=1 promote.divergent-element-access
#include "common.glsl"

void main() {
  Tile t; LOAD(t, src, 0);
  if (t[0] > 3.5) t[1] = -1.0;
  OUTPUT(t, 0);
}
