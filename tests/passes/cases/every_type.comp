#version 450
// Gives promotion, reuse, forwarding, hoisting and carrying one chance each, on A and B tiles of
// ELEMENT that are summed in SUM. The shape is M x N x K, or specialization constants without them.
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_bfloat16 : require
#extension GL_EXT_float_e4m3 : require
#extension GL_EXT_float_e5m2 : require
#pragma use_vulkan_memory_model

#ifndef M
layout(constant_id = 0) const uint M = 8;
layout(constant_id = 1) const uint N = 8;
layout(constant_id = 2) const uint K = 8;
#endif

layout(local_size_x = 8) in;
layout(binding = 0) buffer Src { ELEMENT src[]; };
layout(binding = 1) buffer Dst { SUM dst[]; };
layout(push_constant) uniform Push { uint trips; };
shared SUM slot[M * N];

#define A coopmat<ELEMENT, gl_ScopeSubgroup, M, K, gl_MatrixUseA>
#define B coopmat<ELEMENT, gl_ScopeSubgroup, K, N, gl_MatrixUseB>
#define C coopmat<SUM, gl_ScopeSubgroup, M, N, gl_MatrixUseAccumulator>
#define ROWS gl_CooperativeMatrixLayoutRowMajor

void main() {
  C sum = C(1);
  coopMatStore(sum, slot, 0, N, ROWS);
  subgroupBarrier();
  for (uint k = 0; k < trips; k++) {
    A a;
    B b, again;
    coopMatLoad(a, src, 0, 32, ROWS);
    coopMatLoad(b, src, (k + 1) * 1024, 32, ROWS);
    coopMatLoad(again, src, k * 1024 + 1024, 32, ROWS);
    coopMatLoad(sum, slot, 0, N, ROWS);
    subgroupBarrier();
    coopMatStore(coopMatMulAdd(a, again, coopMatMulAdd(a, b, sum)), slot, 0, N, ROWS);
    subgroupBarrier();
  }
  coopMatLoad(sum, slot, 0, N, ROWS);
  coopMatStore(sum, dst, 0, N, ROWS);
}
