// The declarations of every generated program. It defines COHERENT, and perhaps SHARED_BLOCKS
// and ADDRESS.
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shared_memory_block : require
#pragma use_vulkan_memory_model

layout(local_size_x = 16) in;
#ifdef ADDRESS
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) COHERENT buffer Far { uint at[]; };
layout(push_constant) uniform Push { uint three, zero, one, five; Far far; };
#else
layout(push_constant) uniform Push { uint three, zero, one, five; };
#endif
layout(constant_id = 0) const uint rows = 2;
layout(constant_id = 1) const uint columns = 2;  // Never below 2.

layout(binding = 0) buffer Src { uint src[]; };
layout(binding = 1) buffer Dst { uint dst[]; };
layout(binding = 2) COHERENT buffer Work { uint work[]; };
layout(binding = 2) COHERENT buffer WideWork { uvec4 wide_work[]; };
layout(binding = 3) COHERENT buffer Spare { uint spare[]; };
layout(binding = 4) COHERENT buffer Cells { uint buffer_cells[]; };

#ifdef SHARED_BLOCKS
shared Stage { uint stage[512]; uint shared_cells[4]; };
shared OtherStage { uint other_stage[512]; };
shared WideStage { uvec4 wide_stage[128]; };
#else
shared uint stage[512], other_stage[512], shared_cells[4];
#endif

#define Tile coopmat<uint, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>
#define SignedTile coopmat<int, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>
#define BytesA coopmat<uint8_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseA>
#define BytesB coopmat<uint8_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseB>
#define ROWS gl_CooperativeMatrixLayoutRowMajor
#define COLUMNS gl_CooperativeMatrixLayoutColumnMajor

#define SHARED gl_StorageSemanticsShared
#define BUFFERS gl_StorageSemanticsBuffer
#define SYNC(scope, memory) controlBarrier(scope, scope, memory, gl_SemanticsAcquireRelease)
#define MEET(scope) controlBarrier(scope, scope, 0, 0)
#define FENCE(order) memoryBarrier(gl_ScopeWorkgroup, SHARED | BUFFERS, order)
#define EACH_WORD [[dont_unroll]] for (uint s = gl_LocalInvocationIndex; s < 512; s += 16)

Tile kept;
uint sink = 0, outputs = 0, global = 1, varied = 0;

Tile combine(Tile a, Tile b) { a = a * 3u; return a + b; }
