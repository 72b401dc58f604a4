#version 450
// The loop may not run, so the tile would come through a phi.
// flags: --target=radv-rdna3
// expect: unchanged hoist.kept-tile-is-copied
#include "../product.glsl"

#define Left coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseA>
shared float16_t stage[64];

void main() {
  for (uint s = lane; s < 64; s += 16) stage[s] = float16_t(s);
  barrier();
  Tile sum = Tile(1.0);
  for (uint k = 0; k < five; ++k) {
    Left left;
    LOAD(left, stage, 0);
    sum = coopMatMulAdd(left, Ones(B), sum);
  }
  const Tile result = Tile(sum);
  OUTPUT(result, 0);
}
