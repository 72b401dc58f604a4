#version 450
// One chain is needed early, and the other gets its operand late.
// flags: --target=nvidia
// expect: !reorder.multiply-add-moved
#include "common.glsl"
#include "operands.glsl"

void main() {
  STAGE_OPERANDS;
  A a0, a1; B b;
  Tile s0 = Tile(0.0), s1 = Tile(1.0);
  LOAD(a0, lefts, 0);
  CHAIN(s0, a0); OUTPUT(s0, 0);
  barrier();
  LOAD(a1, lefts, 64);
  CHAIN(s1, a1); OUTPUT(s1, 1);
}
