#version 450
// The write that races with the first load comes round the back edge, at the last trip's address.
// expect: loads==2 number.earlier-write-unordered
#include "common.glsl"

shared float stage[256];

void main() {
  STAGE(stage, 256);
  for (uint k = 0; k < three; k++) {
    Tile a, b; LOAD(a, stage, k * 64);
    barrier();
    LOAD(b, stage, k * 64); OUTPUT(b, k);
    if (zero == 1) OUTPUT(a, 4);
    if (gl_SubgroupID == 1) STORE(b, stage, k * 64 + 64);
  }
}
