#version 450
// C = A * transpose(B) at sizes that end in partial tiles, with every tile moved by a block load or
// store. One scratch array serves in turn the exchanges, two halves of A, B, and the results. The
// same matrix load from the same address thus gives another tile each time, and must not be reused;
// only the B tiles are true duplicates.
//
// Elements past the end of K take the values default_a and default_b, and so show in the sums. Each
// result is stored twice from the same items, which shows that a store preserves its payload.
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

// A staged tile. A word is two elements of A or B, or one of C.
const uint ROWS = SUBGROUPS * TM, WIDTH = TN, ITEMS = ROWS * WIDTH / THREADS;
const uint STEPS = 2 * WIDTH / TK, COLUMN_TILES = ROWS / TN;
shared uint scratch[ROWS * WIDTH];

layout(binding = 0) readonly buffer A { uint a[]; };
layout(binding = 1) readonly buffer B { uint b[]; };
layout(binding = 2) writeonly buffer C { uint c[]; };
layout(binding = 3) writeonly buffer D { uint c_again[]; };
layout(binding = 0) readonly buffer A4 { uvec4 a4[]; };
layout(binding = 1) readonly buffer B4 { uvec4 b4[]; };
layout(binding = 2) writeonly buffer C4 { uvec4 c4[]; };
layout(binding = 3) writeonly buffer D4 { uvec4 c_again4[]; };
layout(push_constant) uniform Arguments {
  uint m, n, k, pitch;
  float default_a, default_b;
};

uint read_word(uint matrix, uint at) { return matrix == 0 ? a[at] : b[at]; }
uvec4 read_vector(uint matrix, uint at) { return matrix == 0 ? a4[at] : b4[at]; }
void write_word(uint matrix, uint at, uint word) {
  if (matrix == 0) c[at] = word; else c_again[at] = word;
}
void write_vector(uint matrix, uint at, uvec4 vector) {
  if (matrix == 0) c4[at] = vector; else c_again4[at] = vector;
}

#include "block_io.glsl"

uint remaining(uint size, uint start) { return size - min(size, start); }

// Brings a tile of A (matrix 0) or B (matrix 1) into `scratch`.
void stage(uint matrix, uint first_row, uint first_word) {
  const uint words = k / 2;
  const Window window = Window(matrix, first_row * words + first_word, words,
                               remaining(matrix == 0 ? m : n, first_row), words - first_word);
  uint items[ITEMS];
  barrier();
  block_load(window, packHalf2x16(vec2(matrix == 0 ? default_a : default_b)), items);
  barrier();
  FOR_ITEMS scratch[in_thread(i)] = items[i];
  barrier();
}

// Writes the tile in `scratch` to both outputs.
void unstage(uint first_row, uint first_column) {
  uint items[ITEMS];
  barrier();
  FOR_ITEMS items[i] = scratch[in_thread(i)];
  for (uint matrix = 0; matrix < 2; ++matrix) {
    barrier();
    block_store(Window(matrix, first_row * pitch + first_column, pitch, remaining(m, first_row),
                       remaining(n, first_column)),
                items);
  }
}

void main() {
  const uint first_row = gl_WorkGroupID.y * 2 * ROWS, first_column = gl_WorkGroupID.x * ROWS;
  const uint my_rows = gl_SubgroupID * TM * WIDTH;

  TileC sums[2 * COLUMN_TILES];
  [[unroll]] for (uint i = 0; i < 2 * COLUMN_TILES; ++i) sums[i] = TileC(0.0);

  for (uint word = 0; word < k / 2; word += WIDTH) {
    TileA left[2 * STEPS];
    [[unroll]] for (uint part = 0; part < 2; ++part) {
      stage(0, first_row + part * ROWS, word);
      [[unroll]] for (uint step = 0; step < STEPS; ++step) {
        coopMatLoad(left[part * STEPS + step], scratch, my_rows + step * TK / 2, WIDTH, ROW_MAJOR);
      }
    }
    stage(1, first_column, word);
    [[unroll]] for (uint j = 0; j < COLUMN_TILES; ++j) {
      [[unroll]] for (uint part = 0; part < 2; ++part) {
        [[unroll]] for (uint step = 0; step < STEPS; ++step) {
          TileB right;
          coopMatLoad(right, scratch, j * TN * WIDTH + step * TK / 2, WIDTH, COLUMN_MAJOR);
          sums[part * COLUMN_TILES + j] =
              coopMatMulAdd(left[part * STEPS + step], right, sums[part * COLUMN_TILES + j]);
        }
      }
    }
  }

  [[unroll]] for (uint i = 0; i < 2 * COLUMN_TILES; ++i) {
    barrier();
    coopMatStore(sums[i], scratch, my_rows, WIDTH, ROW_MAJOR);
    unstage(first_row + i / COLUMN_TILES * ROWS, first_column + i % COLUMN_TILES * TN);
  }
}
