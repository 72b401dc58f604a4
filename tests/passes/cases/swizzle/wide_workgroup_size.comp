#version 450
// flags: --coopt-swizzle=2
// expect: unchanged swizzle.other-use
// patch: OpExecutionMode %main LocalSize 16 1 1 => OpExecutionModeId %main LocalSizeId %ulong_16 %uint_1 %uint_1
// not-run: lavapipe takes only 32-bit sizes
#include "../product.glsl"

void main() {
  dst[gl_GlobalInvocationID.y * 64 + gl_GlobalInvocationID.x] = float(uint64_t(one + 1) * 16ul);
  Tile tile = Tile(1.0);
  OUTPUT(tile, 4);
}
