#version 450
// C = A * transpose(B) as a first draft has it: tiles of 64x64 staged in rows with no padding, and
// nothing loaded ahead. Four subgroups of 32, and sizes that are multiples of 64.
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#pragma use_vulkan_memory_model

const uint THREADS = 128, BLOCK = 64, HALVES = 8, PITCH = 32 / HALVES;
layout(local_size_x = THREADS) in;
layout(binding = 0) readonly buffer A { uvec4 a[]; };
layout(binding = 1) readonly buffer B { uvec4 b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
layout(push_constant) uniform Sizes { uint m, n, k; };
shared uvec4 left[BLOCK * PITCH], right[BLOCK * PITCH];

#define Tile(type, use) coopmat<type, gl_ScopeSubgroup, 16, 16, gl_MatrixUse##use>

void main() {
  const uvec2 block = gl_WorkGroupID.yx * BLOCK, part = uvec2(gl_SubgroupID / 2, gl_SubgroupID % 2) * 32;
  Tile(float, Accumulator) sums[4];
  [[unroll]] for (uint i = 0; i < 4; ++i) sums[i] = Tile(float, Accumulator)(0.0);

  for (uint start = 0; start < k / HALVES; start += PITCH) {
    [[unroll]] for (uint i = 0; i < BLOCK * PITCH; i += THREADS) {
      const uint at = i + gl_LocalInvocationIndex, row = at / PITCH, column = start + at % PITCH;
      left[at] = a[(block.x + row) * (k / HALVES) + column];
      right[at] = b[(block.y + row) * (k / HALVES) + column];
    }
    barrier();
    [[unroll]] for (uint column = 0; column < PITCH; column += 16 / HALVES) {
      Tile(float16_t, A) rows[2];
      Tile(float16_t, B) columns[2];
      [[unroll]] for (uint i = 0; i < 2; ++i) {
        coopMatLoad(rows[i], left, (part.x + i * 16) * PITCH + column, PITCH, gl_CooperativeMatrixLayoutRowMajor);
        coopMatLoad(columns[i], right, (part.y + i * 16) * PITCH + column, PITCH, gl_CooperativeMatrixLayoutColumnMajor);
      }
      [[unroll]] for (uint i = 0; i < 4; ++i) sums[i] = coopMatMulAdd(rows[i / 2], columns[i % 2], sums[i]);
    }
    barrier();
  }

  [[unroll]] for (uint i = 0; i < 4; ++i) {
    const uvec2 corner = block + part + uvec2(i / 2, i % 2) * 16;
    coopMatStore(sums[i], c, corner.x * n + corner.y, n, gl_CooperativeMatrixLayoutRowMajor);
  }
}
