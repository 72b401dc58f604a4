#version 450
// The coordinate of a texture read comes from a function that loads a tile, so the call stands
// between OpSampledImage and its use. After inlining, the two must still be in one block.
// expect: inline.inlined-for-reuse
// not-run: the tests bind no images
#include "common.glsl"

layout(binding = 4) uniform texture2D image;
layout(binding = 5) uniform sampler nearest;

vec2 Coordinate() {
  Tile t; LOAD(t, src, 0);
  if (one != 0) t = t + t;
  return vec2(t[0]);
}

void main() {
  Tile t; LOAD(t, src, 0);
  OUTPUT(t, 0);
  dst[256 + gl_LocalInvocationIndex] = textureLod(sampler2D(image, nearest), Coordinate(), 0.0).x;
}
