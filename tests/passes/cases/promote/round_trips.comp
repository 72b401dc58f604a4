#version 450
// A variable that stays is not reloaded after a store, unless an element changes in between.
// expect: variables==1 promote.dynamic-element-index
#include "common.glsl"

void main() {
  Tile t; LOAD(t, src, 0);
  t = t + t;
  t[three] = -1.0;
  t = t * 3.0;
  Tile before = t;
  t = -t;
  OUTPUT(before, 0);
  OUTPUT(t, 1);
}
