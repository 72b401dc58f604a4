// The declarations of every generated program, which defines COHERENT and perhaps the macros that
// are tested below.
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shared_memory_block : require
#pragma use_vulkan_memory_model

#ifndef INVOCATIONS
#define INVOCATIONS 16
#endif
layout(local_size_x = INVOCATIONS) in;
#ifdef ADDRESSES
#extension GL_EXT_buffer_reference : require
layout(buffer_reference, buffer_reference_align = 4) COHERENT buffer Far { uint at[]; };
layout(buffer_reference, buffer_reference_align = 4) buffer Plain { uint at[]; };
#ifdef AS_INTEGERS
layout(push_constant) uniform Push { uint three, zero, one, five; uint64_t to_src, to_dst, to_work; };
#define POINTER(type, address) type(address)
#else
layout(push_constant) uniform Push { uint three, zero, one, five; Plain to_src, to_dst; Far to_work; };
#define POINTER(type, address) address
#endif
#define far POINTER(Far, to_work)
#else
layout(push_constant) uniform Push { uint three, zero, one, five; };
#endif
layout(constant_id = 0) const uint rows = 2;
layout(constant_id = 1) const uint columns = 2;  // Never below 2.
#ifdef FIRST
layout(constant_id = 2) const uint first = FIRST;
layout(constant_id = 3) const uint second = SECOND;
#endif

#ifdef ONLY_ADDRESSES
#define src POINTER(Plain, to_src).at
#define dst POINTER(Plain, to_dst).at
#define work far.at
#else
layout(binding = 0) buffer Src { uint src[]; };
layout(binding = 1) COHERENT buffer Dst { uint dst[]; };
layout(binding = 2) COHERENT buffer Work { uint work[]; };
#endif
layout(binding = 2) COHERENT buffer WideWork { uvec4 wide_work[]; };
layout(binding = 3) COHERENT buffer Spare { uint spare[]; };
layout(binding = 4) COHERENT buffer Cells { uint buffer_cells[]; };
#ifdef NARROW
layout(binding = 5) buffer Narrow { uint16_t halves[2 * INVOCATIONS]; uint8_t bytes[4 * INVOCATIONS]; };
#endif

#ifdef SHARED_BLOCKS
shared Stage { uint stage[512]; uint shared_cells[4]; };
shared OtherStage { uint other_stage[512]; };
shared WideStage { uvec4 wide_stage[128]; };
#else
shared uint stage[512], other_stage[512], shared_cells[4], scratch[128];
#endif

#define Tile coopmat<uint, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>
#define SignedTile coopmat<int, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>
#define BytesA coopmat<uint8_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseA>
#define BytesB coopmat<uint8_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseB>
#define ROWS gl_CooperativeMatrixLayoutRowMajor
#define COLUMNS gl_CooperativeMatrixLayoutColumnMajor

#define SHARED gl_StorageSemanticsShared
#define BUFFERS gl_StorageSemanticsBuffer
#ifdef PUBLISHING
#define RELEASE (gl_SemanticsRelease | gl_SemanticsMakeAvailable)
#define ACQUIRE (gl_SemanticsAcquire | gl_SemanticsMakeVisible)
#define BOTH_WAYS (gl_SemanticsAcquireRelease | gl_SemanticsMakeAvailable | gl_SemanticsMakeVisible)
#else
#define RELEASE gl_SemanticsRelease
#define ACQUIRE gl_SemanticsAcquire
#define BOTH_WAYS gl_SemanticsAcquireRelease
#endif
#define SYNC(scope, memory) controlBarrier(scope, scope, memory, BOTH_WAYS)
#define ONE_WAY(order) controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, SHARED | BUFFERS, order)
#define MEET(scope) controlBarrier(scope, scope, 0, 0)
#define FENCE(order) memoryBarrier(gl_ScopeWorkgroup, SHARED | BUFFERS, order)
// A float that is n or n + 1, as the driver likes, and not the same in each copy of this code.
#define ROUGHLY(n) round(float(n) + 0.5)
#define EACH_WORD [[dont_unroll]] for (uint s = gl_LocalInvocationIndex; s < 512; s += INVOCATIONS)

Tile kept;
uint sink = 0, outputs = 0, global = 1, varied = 0;

Tile combine(Tile a, Tile b) { a = a * 3u; return a + b; }
