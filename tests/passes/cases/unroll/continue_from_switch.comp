#version 450
// The unrolled trip could not be left from inside the switch.
// expect: variables==1 loops==1 unroll.no-structured-form
#include "common.glsl"

void main() {
  Tile t[2] = {Tile(1.0), Tile(2.0)};
  for (uint k = 0; k < 2; k++) {
    switch (k + gl_SubgroupID) { case 1: continue; default: break; }
    t[k] = t[k] * 7.0;
  }
  OUTPUT(t[0] + t[1], 0);
}
