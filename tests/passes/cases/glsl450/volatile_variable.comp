#version 450
// In this model, Volatile is a decoration of the variable.
// expect: loads==2 number.volatile
// patch: OpCapability VulkanMemoryModel\w* => OpCapability Shader
// patch: Logical Vulkan => Logical GLSL450
// patch: (OpDecorate (%\w+) Binding 0) => $1 OpDecorate $2 Volatile
#include "common.glsl"

void main() {
  Tile a, b;
  LOAD(a, src, 0); LOAD(b, src, 0);
  OUTPUT(a + b, 0);
}
