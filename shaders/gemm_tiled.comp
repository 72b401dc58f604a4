#version 450
// C = A * transpose(B). A workgroup of 2 x 2 subgroups stages slices of A and B in shared memory,
// and each subgroup accumulates TILES x TILES tiles. As in most hand-written kernels, the B tile
// is loaded again for every row of tiles.
//
// The build defines the element types INPUT and SUM, and INPUT_BYTES.
#extension GL_EXT_bfloat16 : enable
#extension GL_EXT_float_e4m3 : enable
#extension GL_EXT_float_e5m2 : enable
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(constant_id = 5) const uint TILES = 2;

// Inputs move in units of 8 bytes, whatever their type.
layout(binding = 0) readonly buffer A { uvec2 a[]; };
layout(binding = 1) readonly buffer B { uvec2 b[]; };
layout(binding = 2) writeonly buffer C { SUM c[]; };
layout(push_constant) uniform Arguments { uint m, n, k, pitch; };

const uint STEPS = 2;  // Tiles along K in a slice.
const uint TILE_UNITS = TK * INPUT_BYTES / 8, SLICE_UNITS = STEPS * TILE_UNITS;
const uint STAGED_PITCH = SLICE_UNITS + 2;  // Padded against bank conflicts.
const uint ROWS = 2 * TILES * TM, COLUMNS = 2 * TILES * TN;
shared uvec2 staged_a[ROWS * STAGED_PITCH], staged_b[COLUMNS * STAGED_PITCH];

void main() {
  const uint row_units = k * INPUT_BYTES / 8;
  const uint first_row = gl_WorkGroupID.y * ROWS, first_column = gl_WorkGroupID.x * COLUMNS;
  const uint my_row = gl_SubgroupID / 2 * TILES * TM, my_column = gl_SubgroupID % 2 * TILES * TN;

  TileC sums[TILES * TILES];
  [[unroll]] for (uint i = 0; i < TILES * TILES; ++i) sums[i] = TileC(0);

  for (uint slice = 0; slice < row_units; slice += SLICE_UNITS) {
    for (uint i = gl_LocalInvocationIndex; i < ROWS * SLICE_UNITS; i += THREADS) {
      const uint row = i / SLICE_UNITS, unit = i % SLICE_UNITS;
      staged_a[row * STAGED_PITCH + unit] = a[(first_row + row) * row_units + slice + unit];
    }
    for (uint i = gl_LocalInvocationIndex; i < COLUMNS * SLICE_UNITS; i += THREADS) {
      const uint column = i / SLICE_UNITS, unit = i % SLICE_UNITS;
      staged_b[column * STAGED_PITCH + unit] = b[(first_column + column) * row_units + slice + unit];
    }
    barrier();
    [[unroll]] for (uint step = 0; step < STEPS; ++step) {
      [[unroll]] for (uint i = 0; i < TILES; ++i) {
        TileA left;
        coopMatLoad(left, staged_a, (my_row + i * TM) * STAGED_PITCH + step * TILE_UNITS,
                    STAGED_PITCH, ROW_MAJOR);
        [[unroll]] for (uint j = 0; j < TILES; ++j) {
          TileB right;
          coopMatLoad(right, staged_b, (my_column + j * TN) * STAGED_PITCH + step * TILE_UNITS,
                      STAGED_PITCH, COLUMN_MAJOR);
          sums[i * TILES + j] = coopMatMulAdd(left, right, sums[i * TILES + j]);
        }
      }
    }
    barrier();
  }

  [[unroll]] for (uint i = 0; i < TILES; ++i) {
    [[unroll]] for (uint j = 0; j < TILES; ++j) {
      coopMatStore(sums[i * TILES + j], c,
                   (first_row + my_row + i * TM) * pitch + first_column + my_column + j * TN, pitch,
                   ROW_MAJOR);
    }
  }
}
