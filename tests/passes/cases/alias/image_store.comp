#version 450
// An image may be a view of the buffer.
// expect: loads==2 number.may-be-overwritten
// not-run: the test runner binds no image over a buffer
#include "common.glsl"

layout(binding = 2, r32f) uniform imageBuffer texels;

void main() {
  Tile a, b; LOAD(a, src, 0);
  imageStore(texels, int(gl_LocalInvocationIndex), vec4(1.0));
  LOAD(b, src, 0); OUTPUT(a + b, 0);
}
