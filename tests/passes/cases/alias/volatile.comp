#version 450
// Volatile loads are not merged, hoisted or removed.
// expect: loads==4 loop_loads==1 number.volatile hoist.volatile
#include "common.glsl"

layout(binding = 2) readonly volatile buffer Aux { float aux[]; };

void main() {
  Tile a, b, unused; LOAD(a, aux, 0); LOAD(b, aux, 0); LOAD(unused, aux, 64);
  OUTPUT(a + b, 0);
  for (uint k = 0; k < 2; k++) { LOAD(a, aux, 128); OUTPUT(a, k + 1); }
}
