#version 450
// The second chain waits for its operand, so the first moves down.
// flags: --target=nvidia
// expect: loads==4 reorder.multiply-add-moved reorder.load-reused
#include "common.glsl"
#include "operands.glsl"

void main() {
  STAGE_OPERANDS;
  A a0, a1; B b;
  Tile s0 = Tile(0.0), s1 = Tile(1.0);
  LOAD(a0, lefts, 0);
  CHAIN(s0, a0);
  barrier();
  LOAD(a1, lefts, 64);
  CHAIN(s1, a1); OUTPUT(s0, 0); OUTPUT(s1, 1);
}
