#version 450
// The callee does not fit in the limit.
// flags: --unroll-limit=2
// expect: inline.growth-limit !inline.inlined-for-promotion
#include "common.glsl"

void grow(inout Tile t) { t = t + t; }

void main() {
  Tile t; LOAD(t, src, 0);
  grow(t);
  OUTPUT(t, 0);
}
