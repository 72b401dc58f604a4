#version 450
// The third step cannot follow the first up: it would overtake the second.
// flags: --target=nvidia
// expect: same
#include "common.glsl"
#include "operands.glsl"

void main() {
  STAGE_OPERANDS;
  A a0, a1, a2; B b;
  Tile s0 = Tile(0.0), s1 = Tile(1.0);
  LOAD(a0, lefts, 0); LOAD(a1, lefts, 64); LOAD(a2, lefts, 128);
  LOAD(b, rights, 0); s0 = coopMatMulAdd(a0, b, s0);
  LOAD(b, rights, 64); s0 = coopMatMulAdd(a0, b, s0);
  barrier();
  LOAD(b, rights, 0); s1 = coopMatMulAdd(a1, b, s1);
  LOAD(b, rights, 64); s1 = coopMatMulAdd(a1, b, s1);
  barrier();
  LOAD(b, rights, 0); s1 = coopMatMulAdd(a2, b, s1);
  OUTPUT(s0, 0); OUTPUT(s1, 1);
}
