#version 450
// The second cannot move above its accumulator, nor the first below its user.
// flags: --target=nvidia
// expect: !reorder.multiply-add-moved
#include "common.glsl"
#include "operands.glsl"

void main() {
  STAGE_OPERANDS;
  A a0, a1; B b;
  Tile s0 = Tile(0.0), s1 = Tile(1.0);
  LOAD(a0, lefts, 0); LOAD(a1, lefts, 64); LOAD(b, rights, 0);
  s0 = coopMatMulAdd(a0, b, s0); OUTPUT(s0, 0);
  if (one > 0) dst[512 + gl_LocalInvocationIndex] = 1.0;
  barrier();
  LOAD(s1, src, 0); LOAD(b, rights, 0);
  s1 = coopMatMulAdd(a1, b, s1); OUTPUT(s1, 1);
}
