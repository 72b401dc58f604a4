#version 450
// Nothing here writes `src`, but it is coherent, and the fence may bring news from elsewhere.
// expect: loads==2 number.may-synchronize
// patch: OpCapability VulkanMemoryModel\w* => OpCapability Shader
// patch: Logical Vulkan => Logical GLSL450
// patch: (OpDecorate (%\w+) Binding 0) => $1 OpDecorate $2 Coherent
// patch: OpMemoryBarrier %\w+ => OpMemoryBarrier %uint_3
#include "common.glsl"

void main() {
  Tile a, b;
  LOAD(a, src, 0);
  memoryBarrierBuffer();
  LOAD(b, src, 0);
  OUTPUT(a + b, 0);
}
