#version 450
// The total cannot be held against the limit.
// flags: --coopt-pad=16
// expect: unchanged pad.size-not-constant
#include "../product.glsl"

layout(constant_id = 0) const uint count = 16;
shared float stage[256], more[count];

void main() {
  STAGE(stage, 256);
  Tile sum = Tile(0.0);
  more[lane] = 1.0;
  for (uint k = 0; k < 32; k += 8) MULTIPLY(sum, stage, k, 32);
  dst[512 + lane] = more[lane];
  OUTPUT(sum, 0);
}
