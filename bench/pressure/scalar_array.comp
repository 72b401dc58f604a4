#version 450
// A repeated sequence of tiles, beside an array of scalars that takes many of the registers.
// Only ever compiled. Define LENGTH.
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#pragma use_vulkan_memory_model

layout(local_size_x = 32) in;
layout(constant_id = 0) const uint TILES = 16;
layout(constant_id = 1) const uint SCALARS = LENGTH;
layout(binding = 0) readonly buffer Input { float16_t source[]; };
layout(binding = 1) buffer Output { float result[]; };
layout(push_constant) uniform Push { uint rows; };

shared float16_t staged[TILES * 256];

void main() {
  uint lane = gl_LocalInvocationIndex;
  for (uint i = lane; i < TILES * 256; i += 32) staged[i] = source[i];
  float state[SCALARS];
  [[unroll]] for (uint i = 0; i < SCALARS; i++) state[i] = result[i * 32 + lane];
  barrier();

  coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator> sum =
      coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator>(0.0);
  for (uint row = 0; row < rows; row++) {
    coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseA> a;
    coopMatLoad(a, source, row * 256, 16, gl_CooperativeMatrixLayoutRowMajor);
    [[unroll]] for (uint j = 0; j < TILES; j++) {
      coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseB> b;
      coopMatLoad(b, staged, j * 256, 16, gl_CooperativeMatrixLayoutColumnMajor);
      sum = coopMatMulAdd(a, b, sum);
    }
    [[unroll]] for (uint i = 0; i < SCALARS; i++) state[i] = state[i] * state[i] + sum[0];
  }
  [[unroll]] for (uint i = 0; i < SCALARS; i++) result[i * 32 + lane] = state[i];
}
