#version 450
// A release may let any other workgroup read it.
// expect: unchanged
#include "common.glsl"

layout(binding = 2) queuefamilycoherent buffer Aux { uint flag, padding[3]; float aux[]; };

void main() {
  uint mine = gl_SubgroupID * 64;
  STORE(Tile(1.0), aux, mine);
  atomicStore(flag, 1u, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
  STORE(Tile(2.0), aux, mine);
}
