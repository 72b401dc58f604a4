#version 450
// flags: --target=nvk
// expect: unchanged number.saves-too-little
#include "../product.glsl"

shared float stage[64];

void main() {
  Tile sum = Tile(1.0), t;
  STAGE(stage, 64);
  for (uint k = 0; k < five; ++k) {
    LOAD(t, stage, k / 8 * 8);
    sum = sum + t;
    for (uint i = 0; i < 64; ++i) dst[1024 + i * 16 + lane] = float(k);
    barrier();
    LOAD(t, stage, k / 8 * 8);
    sum = sum * t;
  }
  OUTPUT(sum, 0);
}
