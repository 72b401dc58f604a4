#version 450
// flags: --coopt-pad=16
// expect: unchanged pad.not-a-plain-array
#include "../product.glsl"

#extension GL_EXT_shared_memory_block : require
shared Stage { float stage[256]; };

void main() {
  STAGE(stage, 256);
  Tile sum = Tile(0.0);
  for (uint k = 0; k < 32; k += 8) MULTIPLY(sum, stage, k, 32);
  OUTPUT(sum, 0);
}
