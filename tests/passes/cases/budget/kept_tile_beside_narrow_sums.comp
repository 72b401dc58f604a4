#version 450
// flags: --target=nvk
// expect: unchanged hoist.kept-tile-is-copied
#include "../product.glsl"

#define Half coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>
#define Left coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseA>
shared float16_t stage[64];

void main() {
  for (uint s = lane; s < 64; s += 16) stage[s] = float16_t(s);
  barrier();
  Half sum = Half(1.0);
  for (uint k = 0; k < five; ++k) {
    Left left;
    LOAD(left, stage, 0);
    sum = coopMatMulAdd(left, Ones(B), sum);
  }
  const Tile result = Tile(sum);
  OUTPUT(result, 0);
}
