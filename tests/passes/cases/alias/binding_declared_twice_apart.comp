#version 450
// The vector view writes just past the tile.
// expect: loads==1
#include "common.glsl"

layout(binding = 0) buffer Vectors { vec4 vectors[]; };

void main() {
  Tile a, b; LOAD(a, src, 0);
  vectors[16 + gl_LocalInvocationIndex] = vec4(-1.0);
  LOAD(b, src, 0); OUTPUT(a, 0); OUTPUT(b, 1);
}
