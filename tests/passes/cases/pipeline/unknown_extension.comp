#version 450
// An extension that the optimizer has never heard of does not stop it.
// expect: loads==1 variables==0
// not-run: no driver knows the extension
#extension GL_EXT_spirv_intrinsics : require
#include "common.glsl"

spirv_instruction(extensions = ["SPV_XYZ_not_yet_invented"], id = 128) uint add(uint a, uint b);

void main() {
  Tile a, b; LOAD(a, src, add(zero, 64u)); LOAD(b, src, zero + 64);
  OUTPUT(a + b, 0);
}
