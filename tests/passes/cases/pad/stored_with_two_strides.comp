#version 450
// The rows are as long as both strides allow.
// flags: --coopt-pad=16
// expect: pad.rows-padded
#include "../product.glsl"

shared float stage[256];

void main() {
  STAGE(stage, 256);
  Tile sum = Tile(0.0);
  coopMatLoad(sum, stage, 8, 32, ROWS);
  barrier();
  coopMatStore(sum, stage, gl_SubgroupID * 8, 16, COLUMNS);
  barrier();
  coopMatLoad(sum, stage, 16, 32, ROWS);
  OUTPUT(sum, 0);
}
