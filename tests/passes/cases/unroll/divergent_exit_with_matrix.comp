#version 450
// The sum would need a phi where invocations may arrive from different trips.
// expect: unroll.no-structured-form loops==1
#include "common.glsl"

void main() {
  Tile row[2], sum = Tile(1.0);
  LOAD(row[0], src, 0); LOAD(row[1], src, 64);
  for (uint i = 0; i < 2; i++) {
    if (gl_SubgroupInvocationID > 100) {
      if (gl_SubgroupInvocationID > 101) break;
    }
    sum = sum + row[i];
  }
  OUTPUT(sum, 0);
}
