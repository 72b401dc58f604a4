#version 450
// An element index that is not constant has no SSA form.
// expect: variables==1 promote.dynamic-element-index
#include "common.glsl"

void main() {
  Tile t; LOAD(t, src, 0);
  t[three] = -1.0;
  OUTPUT(t, 0);
}
