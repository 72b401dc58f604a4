#version 450
// In this model, Volatile is a decoration of the member.
// expect: loads==2 number.volatile
// patch: OpCapability VulkanMemoryModel\w* => OpCapability Shader
// patch: Logical Vulkan => Logical GLSL450
// patch: (OpMemberDecorate %Src 0 Offset 0) => $1 OpMemberDecorate %Src 0 Volatile
#include "common.glsl"

void main() {
  Tile a, b;
  LOAD(a, src, 0); LOAD(b, src, 0);
  OUTPUT(a + b, 0);
}
