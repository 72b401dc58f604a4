#version 450
// An argument may differ between invocations.
// flags: --coopt-promote
// expect: promote.divergent-element-access
#include "common.glsl"

void mark(const in uint lane) {
  Tile t = Tile(1.0);
  if (lane > 3) t[0] = 2.0;
  OUTPUT(t, 0);
}

void main() { mark(gl_SubgroupInvocationID); }
