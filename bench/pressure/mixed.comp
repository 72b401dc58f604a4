#version 450
// A family of kernels with tiles to reuse, for trying the cost rules on shapes drawn at random. Only
// ever compiled. bench/cost_model.py lists the defines and their values.
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#pragma use_vulkan_memory_model

layout(local_size_x = 32 * SUBGROUPS) in;
layout(binding = 0) readonly buffer Src { float16_t src[]; };
layout(binding = 0) readonly buffer Vectors { f16vec4 vectors[]; };
layout(binding = 1) buffer Dst { SUM dst[]; };
layout(push_constant) uniform Push { uint trips, pitch; float scale; };

#define Tile(type, use) coopmat<type, gl_ScopeSubgroup, 16, 16, gl_MatrixUse##use>
#define BY_ROW gl_CooperativeMatrixLayoutRowMajor
#if MARKED
#define FOR(i, n) [[unroll]] for (uint i = 0; i < (n); ++i)
#else
#define FOR(i, n) for (uint i = 0; i < (n); ++i)
#endif
const uint kThreads = 32 * SUBGROUPS, kWidth = STEPS * 16;
const uint kLefts = SUBGROUPS * ROWS * 16 * kWidth, kRights = COLUMNS * 16 * kWidth;
#if VECTORS
#define UNIT 4
#define memory vectors
shared f16vec4 lefts[kLefts / UNIT], rights[kRights / UNIT];
#else
#define UNIT 1
#define memory src
shared float16_t lefts[kLefts], rights[kRights];
#endif
#define STAGE(array, size, from) \
  for (uint i = gl_LocalInvocationIndex; i < size / UNIT; i += kThreads) array[i] = memory[(from) * pitch + i]
#define AT(row, column) (gl_SubgroupID * ROWS + row) * 16 * pitch + column * 16

void main() {
  Tile(SUM, Accumulator) sums[ROWS][COLUMNS];
  FOR(i, ROWS) FOR(j, COLUMNS) {
    if (LOADED_SUMS != 0) coopMatLoad(sums[i][j], dst, AT(i, j), pitch, BY_ROW);
    else sums[i][j] = Tile(SUM, Accumulator)(0.0);
  }
  if (FIXED_LEFT != 0) STAGE(lefts, kLefts, gl_WorkGroupID.x);
  barrier();
  for (uint trip = 0; trip < trips; ++trip) {
    if (FIXED_LEFT == 0) STAGE(lefts, kLefts, gl_WorkGroupID.x + trip);
    STAGE(rights, kRights, gl_WorkGroupID.y + trip);
    barrier();
    if (RESCALED != 0) FOR(i, ROWS) FOR(j, COLUMNS) sums[i][j] *= SUM(scale);
    FOR(step, STEPS) FOR(i, ROWS) {
      Tile(float16_t, A) left;
      coopMatLoad(left, lefts, ((gl_SubgroupID * ROWS + i) * 16 * kWidth + step * 16) / UNIT, kWidth / UNIT, BY_ROW);
      FOR(j, COLUMNS) {
        Tile(float16_t, B) right;
        coopMatLoad(right, rights, (j * 16 * kWidth + step * 16) / UNIT, kWidth / UNIT, RIGHT_LAYOUT);
        sums[i][j] = coopMatMulAdd(left, right, sums[i][j]);
      }
    }
    barrier();
  }
  FOR(i, ROWS) FOR(j, COLUMNS) coopMatStore(sums[i][j], dst, AT(i, j), pitch, BY_ROW);
}
