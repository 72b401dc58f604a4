#version 450
// So an image atomic may write it too.
// expect: loads==2 number.may-be-overwritten
// not-run: the test runner binds no image over a buffer
#include "common.glsl"

layout(binding = 2, r32ui) uniform uimageBuffer texels;

void main() {
  Tile a, b; LOAD(a, src, 0);
  imageAtomicAdd(texels, 0, 1u);
  LOAD(b, src, 0); OUTPUT(a + b, 0);
}
