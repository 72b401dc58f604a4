#version 450
// The second load makes writes visible from further away.
// expect: loads==2 number.memory-operands-differ
// patch: (OpCooperativeMatrixLoadKHR .*) %uint_5(\n *OpStore %a ) => $1 %uint_2$2
#include "common.glsl"

layout(binding = 2) queuefamilycoherent buffer Aux { float aux[]; };

void main() {
  Tile a, b; LOAD(a, aux, 0); LOAD(b, aux, 0); OUTPUT(a + b, 0);
}
