// Keeping these half-float A tiles would have RADV copy them half by half on every trip. Only ever
// compiled.
#version 450
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_shader_explicit_arithmetic_types : require

layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Src { float16_t src[]; };
layout(binding = 1) writeonly buffer Dst { float dst[]; };
layout(push_constant) uniform Push { uint width, pitch; };

#define Left coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseA>
#define Right coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseB>
#define Sum coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator>
#define ROWS gl_CooperativeMatrixLayoutRowMajor

shared float16_t weights[32 * 64];

void main() {
  for (uint i = gl_LocalInvocationIndex; i < 32 * 64; i += 64) weights[i] = src[i];
  barrier();
  for (uint column = 0; column < width; column += 16) {
    Sum sum = Sum(0.0);
    for (uint step = 0; step < 4; step++) {
      Left left;
      Right right;
      coopMatLoad(left, weights, gl_SubgroupID * 1024 + step * 16, 64, ROWS);
      coopMatLoad(right, src, 2048 + step * 16 * pitch + column, pitch, ROWS);
      sum = coopMatMulAdd(left, right, sum);
    }
    coopMatStore(sum, dst, gl_SubgroupID * 16 * pitch + column, pitch, ROWS);
  }
}
