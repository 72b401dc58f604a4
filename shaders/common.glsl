// What every kernel of the suite starts with.
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#pragma use_vulkan_memory_model

layout(local_size_x = 32, local_size_x_id = 0) in;
layout(constant_id = 0) const uint THREADS = 32;
layout(constant_id = 1) const uint LANES = 8;  // The subgroup size.
const uint SUBGROUPS = THREADS / LANES;

// Tiles are TM x TK by TK x TN, unless the command line fixes them.
#ifndef TM
layout(constant_id = 2) const uint TM = 8;
layout(constant_id = 3) const uint TN = 8;
layout(constant_id = 4) const uint TK = 8;
#endif

#ifndef INPUT
#define INPUT float16_t
#define SUM float
#endif
#define TileA coopmat<INPUT, gl_ScopeSubgroup, TM, TK, gl_MatrixUseA>
#define TileB coopmat<INPUT, gl_ScopeSubgroup, TK, TN, gl_MatrixUseB>
#define TileC coopmat<SUM, gl_ScopeSubgroup, TM, TN, gl_MatrixUseAccumulator>
#define ROW_MAJOR gl_CooperativeMatrixLayoutRowMajor
#define COLUMN_MAJOR gl_CooperativeMatrixLayoutColumnMajor

#define SUBGROUP_BARRIER \
  controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsShared, \
                 gl_SemanticsAcquireRelease)

// The second step expands macros among the arguments.
#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)
