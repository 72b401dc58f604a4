#version 450
// No load from a buffer moves later: a runtime may bind that buffer twice.
// flags: --target=nvidia
// expect: !reorder.multiply-add-moved
#include "common.glsl"
#include "operands.glsl"

layout(binding = 2) buffer Halves { float16_t halves[]; };

void main() {
  STAGE_OPERANDS;
  A a0, a1; B b;
  Tile s0 = Tile(0.0), s1 = Tile(1.0);
  LOAD(a0, lefts, 0); LOAD(b, halves, 0); s0 = coopMatMulAdd(a0, b, s0);
  barrier();
  LOAD(a1, lefts, 64); LOAD(b, halves, 0); s1 = coopMatMulAdd(a1, b, s1);
  OUTPUT(s0, 0); OUTPUT(s1, 1);
}
