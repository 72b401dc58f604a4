#version 450
// The other subgroup may acquire a write from outside, which the barrier passes on.
// expect: loads==2 number.may-synchronize
#include "common.glsl"

layout(binding = 2) coherent buffer Work { float work[]; };

void main() {
  Tile t;
  bool consumes = gl_SubgroupID == 0;
  if (consumes) {
    LOAD(t, work, 0);
    OUTPUT(t, 0);
  } else {
    memoryBarrierBuffer();
  }
  barrier();
  if (consumes) {
    LOAD(t, work, 0);
    OUTPUT(t, 1);
  }
}
