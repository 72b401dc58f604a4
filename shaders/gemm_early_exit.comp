#version 450
// C = A * transpose(B), straight from the buffers. The loop over K is unrolled STEPS times, and
// each copy first tests whether K has ended, so the accumulators reach the loop's end on many paths.
// A workgroup has 2 x 2 subgroups of 2 x 2 tiles.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(constant_id = 5) const uint STEPS = 2;

layout(binding = 0) readonly buffer A { float16_t a[]; };
layout(binding = 1) readonly buffer B { float16_t b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
layout(push_constant) uniform Arguments { uint m, n, k, pitch; };

void main() {
  const uint row = (gl_WorkGroupID.y * 2 + gl_SubgroupID / 2) * 2 * TM;
  const uint column = (gl_WorkGroupID.x * 2 + gl_SubgroupID % 2) * 2 * TN;

  TileC sums[2][2];
  [[unroll]] for (uint i = 0; i < 4; ++i) sums[i / 2][i % 2] = TileC(0.0);

  for (uint slice = 0; slice < k; slice += STEPS * TK) {
    [[unroll]] for (uint step = 0; step < STEPS; ++step) {
      const uint depth = slice + step * TK;
      if (depth >= k) break;
      [[unroll]] for (uint i = 0; i < 2; ++i) {
        [[unroll]] for (uint j = 0; j < 2; ++j) {
          TileA left;
          TileB right;
          coopMatLoad(left, a, (row + i * TM) * k + depth, k, ROW_MAJOR);
          coopMatLoad(right, b, (column + j * TN) * k + depth, k, COLUMN_MAJOR);
          sums[i][j] = coopMatMulAdd(left, right, sums[i][j]);
        }
      }
    }
  }

  [[unroll]] for (uint i = 0; i < 4; ++i) {
    coopMatStore(sums[i / 2][i % 2], c, (row + i / 2 * TM) * pitch + column + i % 2 * TN, pitch,
                 ROW_MAJOR);
  }
}
