#version 450
// Operations whose decorations differ are not merged.
// expect: !number.operation-reused
#include "common.glsl"

void main() {
  Tile t; LOAD(t, src, 0);
  precise Tile exact = t * t;
  OUTPUT(exact, 0); OUTPUT(t * t, 1);
}
