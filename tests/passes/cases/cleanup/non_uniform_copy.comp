#version 450
// The copy carries the NonUniform decoration.
// flags: --coopt-promote --coopt-cleanup
// expect: OpCopyObject==1
#extension GL_EXT_nonuniform_qualifier : require
#include "common.glsl"

void main() {
  dst[512 + nonuniformEXT(gl_LocalInvocationIndex)] = 1.0;
  OUTPUT((Tile(1.0)), 0);
}
