#version 450
// flags: --coopt-pad=16
// expect: unchanged pad.other-use
#include "../product.glsl"

shared uint stage[256];

void main() {
  for (uint s = lane; s < 256; s += 16) stage[s] = floatBitsToUint(src[s]);
  barrier();
  Tile sum = Tile(0.0);
  atomicAdd(stage[40], 1);
  barrier();
  MULTIPLY(sum, stage, 0, 32);
  OUTPUT(sum, 0);
}
