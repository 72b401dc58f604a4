#version 450
// The default size would keep the writes before the tile, but the size can change.
// expect: loads==2 number.may-be-overwritten
// execute: spec:0=24
// patch: OpExecutionMode.* => OpExecutionModeId %main LocalSizeId %WIDTH %uint_1 %uint_1
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };
layout(constant_id = 0) const uint WIDTH = 16;

void main() {
  Tile a, b; LOAD(a, aux, 16);
  barrier();
  aux[gl_LocalInvocationIndex] = float(WIDTH);
  barrier();
  LOAD(b, aux, 16); OUTPUT(b - a, 0);
}
