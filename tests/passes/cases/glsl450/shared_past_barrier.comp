#version 450
// A module in the form that IREE gives is optimized, and keeps its model.
// expect: loads==1 variables==0
// has: OpMemoryModel Logical GLSL450
// patch: OpCapability VulkanMemoryModel\w* => OpCapability Shader
// patch: Logical Vulkan => Logical GLSL450
// patch:  (MakePointer\w+\|)?NonPrivatePointer( %\w+)? =>  None
#include "common.glsl"

shared float stage[64];

void main() {
  STAGE(stage, 64);
  Tile a, b;
  LOAD(a, stage, 0); OUTPUT(a, 0);
  barrier();
  LOAD(b, stage, 0); OUTPUT(b + b, 1);
}
