#version 450
// Another workgroup may read the first store, once the fence has released it.
// expect: stores==2 dead-stores.may-synchronize
#include "common.glsl"

layout(binding = 2) queuefamilycoherent buffer Aux { float aux[]; };

void main() {
  uint mine = gl_SubgroupID * 64;
  STORE(Tile(1.0), aux, mine);
  memoryBarrierBuffer();
  STORE(Tile(2.0), aux, mine);
}
