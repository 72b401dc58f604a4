#version 450
// The pipeline need not have a push constant that only dead code uses.
// flags: --coopt-swizzle=2
// expect: unchanged swizzle.one-dimensional
// patch: %\w+ = OpFunctionCall .* => OpNop
#include "../product.glsl"

uint Column() { return gl_WorkGroupID.x % five; }

void main() {
  Column();
  Tile t;
  LOAD(t, src, gl_WorkGroupID.x * 8);
  OUTPUT(t, gl_WorkGroupID.x);
}
