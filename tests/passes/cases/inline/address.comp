#version 450
// A call computes the address.
// expect: loads==1 inline.inlined-for-reuse
#include "common.glsl"

uint offsetOf(uint tile) { return tile * 64; }

void main() {
  Tile a, b; LOAD(a, src, offsetOf(three)); LOAD(b, src, offsetOf(three));
  OUTPUT(a + b, 0);
}
