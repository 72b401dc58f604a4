#version 450
// C = A * B as a first draft has it: each invocation stages one half at a time. Four subgroups of 32
// make a tile of 64x64, and C is padded to whole tiles. GUARDED=1 allows any sizes. WIDE=1 is the
// same with the staging loads made 16 bytes wide in the source, for sizes that are multiples of 8.
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#pragma use_vulkan_memory_model

#ifndef GUARDED
#define GUARDED 1
#endif
#ifdef WIDE
#define Unit uvec4
const uint HALVES = 8;
#define FOR_UNITS(count) [[unroll]] for (uint i = gl_LocalInvocationIndex, done = 0; done < count; i += THREADS, done += THREADS)
#else
#define Unit float16_t
const uint HALVES = 1;
#define FOR_UNITS(count) for (uint i = gl_LocalInvocationIndex; i < count; i += THREADS)
#endif

const uint THREADS = 128, BLOCK = 64, DEPTH = 32;
layout(local_size_x = THREADS) in;
layout(binding = 0) readonly buffer A { Unit a[]; };
layout(binding = 1) readonly buffer B { Unit b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
layout(push_constant) uniform Sizes { uint m, n, k; };
shared Unit left[BLOCK * DEPTH / HALVES], right[DEPTH * BLOCK / HALVES];

#define Tile(type, use) coopmat<type, gl_ScopeSubgroup, 16, 16, gl_MatrixUse##use>
#define BY_ROW gl_CooperativeMatrixLayoutRowMajor

void main() {
  const uint top = gl_WorkGroupID.y * BLOCK, side = gl_WorkGroupID.x * BLOCK;
  const uvec2 part = uvec2(gl_SubgroupID / 2, gl_SubgroupID % 2) * 32;
  Tile(float, Accumulator) sums[4];
  [[unroll]] for (uint i = 0; i < 4; ++i) sums[i] = Tile(float, Accumulator)(0.0);

  for (uint start = 0; start < k; start += DEPTH) {
    FOR_UNITS(BLOCK * DEPTH / HALVES) {
      const uint row = top + i * HALVES / DEPTH, column = start + i * HALVES % DEPTH;
      left[i] = GUARDED == 0 || (row < m && column < k) ? a[(row * k + column) / HALVES] : Unit(0);
    }
    FOR_UNITS(DEPTH * BLOCK / HALVES) {
      const uint row = start + i * HALVES / BLOCK, column = side + i * HALVES % BLOCK;
      right[i] = GUARDED == 0 || (row < k && column < n) ? b[(row * n + column) / HALVES] : Unit(0);
    }
    barrier();
    [[unroll]] for (uint step = 0; step < DEPTH; step += 16) {
      Tile(float16_t, A) rows[2];
      Tile(float16_t, B) columns[2];
      [[unroll]] for (uint i = 0; i < 2; ++i) {
        coopMatLoad(rows[i], left, ((part.x + i * 16) * DEPTH + step) / HALVES, DEPTH / HALVES, BY_ROW);
        coopMatLoad(columns[i], right, (step * BLOCK + part.y + i * 16) / HALVES, BLOCK / HALVES, BY_ROW);
      }
      [[unroll]] for (uint i = 0; i < 4; ++i) sums[i] = coopMatMulAdd(rows[i / 2], columns[i % 2], sums[i]);
    }
    barrier();
  }

  const uint pitch = gl_NumWorkGroups.x * BLOCK;
  [[unroll]] for (uint i = 0; i < 4; ++i) {
    const uvec2 corner = uvec2(top, side) + part + uvec2(i / 2, i % 2) * 16;
    coopMatStore(sums[i], c, corner.x * pitch + corner.y, pitch, BY_ROW);
  }
}
