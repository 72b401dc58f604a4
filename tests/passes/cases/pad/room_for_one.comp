#version 450
// flags: --coopt-pad=16 --shared-memory=2200
// expect: pad.rows-padded pad.shared-memory-limit
#include "../product.glsl"

shared float stage[256], more[256];

void main() {
  STAGE(stage, 256);
  STAGE(more, 256);
  Tile sum = Tile(0.0);
  for (uint k = 0; k < 32; k += 8) MULTIPLY(sum, stage, k, 32);
  MULTIPLY(sum, more, 0, 32);
  OUTPUT(sum, 0);
}
