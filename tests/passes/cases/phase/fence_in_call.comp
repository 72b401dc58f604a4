#version 450
// The callee may learn of a write by another workgroup.
// expect: loads==2 number.may-synchronize
#include "common.glsl"

layout(binding = 2) queuefamilycoherent buffer Aux { float aux[]; };
void fence() { memoryBarrierBuffer(); }

void main() {
  Tile a, b; LOAD(a, aux, 0);
  fence();
  LOAD(b, aux, 0); OUTPUT(a + b, 0);
}
