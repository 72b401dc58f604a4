#version 450
// A function cannot tell who calls it.
// flags: --coopt-promote
// expect: promote.divergent-element-access
#include "common.glsl"

layout(binding = 2) buffer Aux { float aux[]; };
float first() { Tile t; t[0] = 2.0; return t[0]; }

void main() {
  Tile t; LOAD(t, src, 0); OUTPUT(t, 0);
  if (gl_SubgroupInvocationID < 3) aux[gl_LocalInvocationIndex] = first();
}
