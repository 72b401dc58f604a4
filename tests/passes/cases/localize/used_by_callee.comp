#version 450
// The callee cannot be inlined, and the value lives from one call to the next.
// expect: localize.used-by-other-functions !localize.variable-localized
#include "common.glsl"

Tile sum;
void advance(bool starts) {
  if (starts) sum = Tile(1.0);
  for (uint k = 0; k < five; k++) { if (k == three) return; sum = sum + sum; OUTPUT(sum, 0); }
}

void main() {
  advance(true);
  advance(false);
}
