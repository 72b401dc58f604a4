#version 450
// A scalar helper stays a call.
// expect: !inline.inlined-for-promotion !inline.inlined-for-reuse
#include "common.glsl"

float scale(float x) { return x * 2.0; }

void main() {
  Tile t; LOAD(t, src, 0);
  OUTPUT(t * scale(src[3]), 0);
}
