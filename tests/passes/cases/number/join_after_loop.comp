#version 450
// The loop may run no trip, and its last load was of another address.
// expect: loads==2 !number.load-joined
#include "common.glsl"

void main() {
  Tile a, b;
  uint k = 0;
  for (; k < three * gl_SubgroupID; k++) { LOAD(a, src, k * 64); OUTPUT(a, k + 1); }
  LOAD(b, src, k * 64); OUTPUT(b, 0);
}
