#version 450
// A subgroup operation touches no memory.
// expect: loads==1
#extension GL_KHR_shader_subgroup_arithmetic : require
#include "common.glsl"

void main() {
  Tile a, b; LOAD(a, src, 0);
  float total = subgroupAdd(float(gl_SubgroupInvocationID));
  LOAD(b, src, 0); OUTPUT(a + b * total, 0);
}
