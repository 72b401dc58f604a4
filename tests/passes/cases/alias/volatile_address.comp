#version 450
// Two volatile reads of an index may differ.
// expect: loads==2
#include "common.glsl"

layout(binding = 2) readonly volatile buffer Aux { float aux[]; };

void main() {
  Tile a, b; LOAD(a, src, uint(aux[64])); LOAD(b, src, uint(aux[64]));
  OUTPUT(a + b, 0);
}
