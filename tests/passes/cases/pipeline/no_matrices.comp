#version 450
// A module without matrices comes back byte for byte.
// expect: unchanged
#include "common.glsl"

void main() {
  float unused = src[0], sum = 0.0;
  for (uint k = 0; k < 4; k++) sum += src[k];
  dst[gl_LocalInvocationIndex] = sum;
}
