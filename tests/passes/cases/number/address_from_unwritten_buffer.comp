#version 450
// Two reads of an index table give one address.
// expect: loads==1
#include "common.glsl"

void main() {
  Tile a, b;
  LOAD(a, src, uint(src[1]) * 64); OUTPUT(a, 0);
  barrier();
  LOAD(b, src, uint(src[1]) * 64); OUTPUT(b, 1);
}
