#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#pragma use_vulkan_memory_model

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const uint M = 8;
layout(constant_id = 2) const uint N = 8;
layout(constant_id = 3) const uint K = 8;

layout(binding = 0) readonly buffer Inputs { float16_t inputs[]; };
layout(binding = 1) readonly buffer Weights { float16_t weights[]; };
layout(binding = 2) restrict buffer Sums { float sums[]; };
layout(push_constant) uniform Push { uint depth; };

#define Input coopmat<float16_t, gl_ScopeSubgroup, M, K, gl_MatrixUseA>
#define Weight coopmat<float16_t, gl_ScopeSubgroup, K, N, gl_MatrixUseB>
#define Sum coopmat<float, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator>
#define ROWS gl_CooperativeMatrixLayoutRowMajor
#define LOAD_INPUT(tile, i) coopMatLoad(tile, inputs, (gl_WorkGroupID.x * depth + (i)) * M * K, K, ROWS)
#define LOAD_WEIGHT(tile, i) coopMatLoad(tile, weights, (i) * K * N, N, ROWS)
#define LOAD_SUM(tile) coopMatLoad(tile, sums, gl_WorkGroupID.x * M * N, N, ROWS)
#define STORE_SUM(tile) coopMatStore(tile, sums, gl_WorkGroupID.x * M * N, N, ROWS)
