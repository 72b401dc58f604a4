#version 450
// The second step follows the first, and so both follow the other chain.
// flags: --target=nvidia
// expect: reorder.multiply-add-moved loads==4
#include "common.glsl"
#include "operands.glsl"

void main() {
  STAGE_OPERANDS;
  A a0, a1, a2; B b;
  Tile s0 = Tile(0.0), s1 = Tile(1.0);
  LOAD(a0, lefts, 0); LOAD(a1, lefts, 64); LOAD(a2, lefts, 128);
  LOAD(b, rights, 0); s0 = coopMatMulAdd(a0, b, s0);
  barrier();
  LOAD(b, rights, 0); s1 = coopMatMulAdd(a1, b, s1);
  barrier();
  LOAD(b, rights, 0); s1 = coopMatMulAdd(a2, b, s1);
  OUTPUT(s0, 0); OUTPUT(s1, 1);
}
