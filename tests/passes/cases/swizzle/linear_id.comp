#version 450
// The last row is not whole, or is the only one.
// flags: --coopt-swizzle=2
// expect: swizzle.workgroups-reordered
// execute: groups:x=17
// execute: groups:x=2
#include "../product.glsl"

void main() {
  const uint width = (five + 1) / 2;
  const uint x = gl_WorkGroupID.x % width, y = gl_WorkGroupID.x / width;
  Tile t;
  LOAD(t, src, x * 8 + y * 512);
  OUTPUT(t, gl_WorkGroupID.x);
}
