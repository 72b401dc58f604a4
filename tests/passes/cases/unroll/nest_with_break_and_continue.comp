#version 450
// Both kinds of exit, at both levels.
// expect: variables==0 loops==0
#include "common.glsl"

void main() {
  Tile t[4] = {Tile(1.0), Tile(2.0), Tile(3.0), Tile(4.0)};
  for (uint i = 0; i < 2; i++) {
    for (uint j = 0; j < 2; j++) {
      if (i + j == gl_SubgroupID) continue;
      if (i == one && j == gl_SubgroupID) break;
      t[i * 2 + j] = t[i * 2 + j] * 7.0 + t[j];
    }
    if (i == zero) continue;
    if (gl_SubgroupID == one) break;
    t[i] = -t[i];
  }
  OUTPUT(t[0] + t[1], 0); OUTPUT(t[2] - t[3], 1);
}
