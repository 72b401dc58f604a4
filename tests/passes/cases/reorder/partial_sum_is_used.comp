#version 450
// The end of the first chain may move down, but not its start.
// flags: --target=nvidia
// expect: reorder.multiply-add-moved
#include "common.glsl"
#include "operands.glsl"

void main() {
  STAGE_OPERANDS;
  A a0, a1; B b;
  Tile s0 = Tile(0.0), s1 = Tile(1.0);
  LOAD(a0, lefts, 0);
  LOAD(b, rights, 0); s0 = coopMatMulAdd(a0, b, s0); OUTPUT(s0, 2);
  LOAD(b, rights, 64); s0 = coopMatMulAdd(a0, b, s0);
  if (one > 0) dst[512 + gl_LocalInvocationIndex] = 1.0;
  barrier();
  LOAD(a1, lefts, 64);
  CHAIN(s1, a1); OUTPUT(s0, 0); OUTPUT(s1, 1);
}
