#version 450
// Workgroups that disagree on the width would not be reordered by one bijection.
// flags: --coopt-swizzle=2
// expect: unchanged swizzle.unknown-width
#include "../product.glsl"

void main() {
  const uint width = gl_WorkGroupID.x / (gl_WorkGroupID.x + one) + gl_WorkGroupID.x;
  const uint x = gl_WorkGroupID.x % (width + 1), y = gl_WorkGroupID.x / (width + 1);
  Tile t;
  LOAD(t, src, x * 8 + y * 512);
  OUTPUT(t, gl_WorkGroupID.x);
}
