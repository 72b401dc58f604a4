#version 450
// Ours and spirv-opt's passes run in the order given.
// flags: --eliminate-dead-functions --coopt --eliminate-dead-code-aggressive
// expect: loads==1 variables==0
#include "common.glsl"

void main() {
  Tile a, b; LOAD(a, src, 0); LOAD(b, src, 0);
  OUTPUT(a + b, 0);
}
