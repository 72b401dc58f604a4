#version 450
// flags: --coopt-pad=16
// expect: pad.rows-padded
#include "../product.glsl"

shared float stage[8 * 24];

void main() {
  for (uint s = lane; s < 8 * 24; s += 16) stage[s] = src[s];
  barrier();
  Tile t;
  coopMatLoad(t, stage, int(gl_SubgroupID) % 2 * 12, 24, ROWS);
  OUTPUT(t, 0);
}
