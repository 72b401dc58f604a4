#version 450
// flags: --coopt-pad=16
// expect: pad.rows-padded
#include "../product.glsl"

shared vec4 stage[2][32];

void main() {
  for (uint s = lane; s < 64; s += 16) stage[s / 32][s % 32] = vec4(src[s], 1, src[s + 64], 2);
  barrier();
  Tile sum = Tile(0.0);
  MULTIPLY(sum, stage[gl_SubgroupID], 2, 4);
  dst[512 + lane] = stage[one][lane].z;
  OUTPUT(sum, 0);
}
