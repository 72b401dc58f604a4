// Unrolling this loop would save few loads, and add copies of its accumulators. Only ever compiled.
#version 450
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_shader_explicit_arithmetic_types : require

layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer Src { float16_t src[]; };
layout(binding = 1) writeonly buffer Dst { float dst[]; };
layout(push_constant) uniform Push { uint trips; };

#define Left coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseA>
#define Right coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseB>
#define Sum coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator>
#define ROWS gl_CooperativeMatrixLayoutRowMajor
#define COLUMNS gl_CooperativeMatrixLayoutColumnMajor

shared float16_t strip[16 * 128], block[32 * 128], mix[16 * 32];
shared float scores[16 * 32], spare[8 * 256];

void main() {
  const uint lane = gl_LocalInvocationIndex;
  Sum total[8];
  for (uint t = 0; t < 8; t++) total[t] = Sum(0.0);
  for (uint i = lane; i < 16 * 128; i += 32) strip[i] = src[i];
  for (uint trip = 0; trip < trips; trip++) {
    barrier();
    for (uint i = lane; i < 32 * 128; i += 32) block[i] = src[(trip + 1) * 4096 + i];
    barrier();
    for (uint side = 0; side < 2; side++) {
      Sum score = Sum(0.0);
      for (uint step = 0; step < 8; step++) {
        Left left;
        Right right;
        coopMatLoad(left, strip, step * 16, 128, ROWS);
        coopMatLoad(right, block, side * 2048 + step * 16, 128, COLUMNS);
        score = coopMatMulAdd(left, right, score);
      }
      coopMatStore(score, scores, side * 16, 32, ROWS);
    }
    for (uint t = 0; t < 8; t++) coopMatStore(total[t], spare, t * 256, 16, ROWS);
    barrier();
    for (uint i = lane; i < 16 * 32; i += 32) mix[i] = float16_t(scores[i]);
    for (uint i = lane; i < 8 * 256; i += 32) spare[i] *= 0.5;
    barrier();
    for (uint t = 0; t < 8; t++) coopMatLoad(total[t], spare, t * 256, 16, ROWS);
    for (uint side = 0; side < 2; side++) {
      Left left;
      coopMatLoad(left, mix, side * 16, 32, ROWS);
      for (uint t = 0; t < 8; t++) {
        Right right;
        coopMatLoad(right, block, side * 2048 + t * 16, 128, ROWS);
        total[t] = coopMatMulAdd(left, right, total[t]);
      }
    }
  }
  for (uint t = 0; t < 8; t++) coopMatStore(total[t], dst, t * 16, 128, ROWS);
}
