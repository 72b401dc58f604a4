#version 450
// flags: --coopt-swizzle=2
// expect: unchanged swizzle.may-rely-on-order
// not-run: the tests bind no image
#include "../product.glsl"

layout(binding=2,r32ui) coherent volatile uniform uimage2D flags;
void main() {
  ivec2 g = ivec2(gl_WorkGroupID.xy);
  if (g.x > 0) while (imageLoad(flags, g - ivec2(1,0)).x == 0) {}
  Tile m = Tile(1.0); OUTPUT(m, g.x+g.y*4);
  imageStore(flags, g, uvec4(1));
}
