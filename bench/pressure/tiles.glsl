#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_control_flow_attributes : require
#pragma use_vulkan_memory_model

layout(local_size_x = 128) in;
layout(binding = 0) buffer Q { float16_t q[]; };
layout(binding = 1) buffer K { float16_t k[]; };
layout(binding = 2) buffer V { float16_t v[]; };
layout(push_constant) uniform Push { uint steps; };

#define A coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseA>
#define B coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseB>
#define BY_ROW gl_CooperativeMatrixLayoutRowMajor
#define BY_COLUMN gl_CooperativeMatrixLayoutColumnMajor
#define FOR(index, count) [[unroll]] for (uint index = 0; index < (count); ++index)
#define STAGE(to, from, offset, count)                                              \
  barrier();                                                                        \
  [[dont_unroll]] for (uint s = gl_LocalInvocationIndex; s < (count); s += 128)     \
    to[s] = from[(offset) + s];                                                     \
  barrier()
