#version 450
// Beside untyped pointers, blocks may overlap without the Aliased decoration.
// expect: loads==2 stores==2
// patch: OpDecorate %\w+ Aliased => 
// patch: OpCapability Shader => $& OpCapability UntypedPointersKHR
// patch: OpExtension "SPV_KHR_coop.* => $& OpExtension "SPV_KHR_untyped_pointers"
// not-run: the two blocks need not start at one address
#extension GL_EXT_shared_memory_block : require
#include "common.glsl"

shared First { float first[128]; };
shared Second { float second[128]; };

void main() {
  uint mine = gl_SubgroupID * 64;
  STAGE(first, 128);
  Tile a, b; LOAD(a, first, mine);
  subgroupBarrier();
  STORE(a + a, second, mine);
  subgroupBarrier();
  LOAD(b, first, mine); OUTPUT(b, 0);
}
