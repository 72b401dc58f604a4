#version 450
// An unrolled loop narrows its counter to store it. The module has 16-bit storage but not the Int16
// capability, so folding the conversion must not make a 16-bit constant.
// expect: variables==0
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_shader_16bit_storage : require
#pragma use_vulkan_memory_model

layout(local_size_x = 16) in;
layout(binding = 0) buffer Src { float src[]; };
layout(binding = 1) buffer Dst { float dst[]; };
layout(binding = 2) buffer Tags { uint16_t tags[]; };

void main() {
  coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator> tiles[2];
  for (uint i = 0; i < 2; i++) {
    coopMatLoad(tiles[i], src, i * 64, 8, gl_CooperativeMatrixLayoutRowMajor);
    tags[i * 16 + gl_LocalInvocationIndex] = uint16_t(i);
  }
  coopMatStore(tiles[0] + tiles[1], dst, gl_SubgroupID * 64, 8, gl_CooperativeMatrixLayoutRowMajor);
}
