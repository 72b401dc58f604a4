#version 450
// Multiplies strips of A by one B tile, which it loads again for each strip.
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#pragma use_vulkan_memory_model

layout(local_size_x = 32) in;
layout(constant_id = 0) const uint kStrips = 4;
layout(binding = 0) readonly buffer A { float16_t a[]; };
layout(binding = 1) readonly buffer B { float16_t b[]; };
layout(binding = 2) restrict writeonly buffer C { float c[]; };  // So no store changes B.

void main() {
  [[unroll]] for (uint strip = 0; strip < kStrips; strip++) {
    coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseA> left;
    coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseB> right;
    coopMatLoad(left, a, strip * 256, 16, gl_CooperativeMatrixLayoutRowMajor);
    coopMatLoad(right, b, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
    coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator> product = coopMatMulAdd(
        left, right, coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator>(0));
    coopMatStore(product, c, strip * 256, 16, gl_CooperativeMatrixLayoutRowMajor);
  }
}
