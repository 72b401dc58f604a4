#version 450
// A subgroup barrier after the load's new place does not hold other subgroups back.
// flags: --target=nvidia
// expect: !reorder.multiply-add-moved
#include "common.glsl"
#include "operands.glsl"

void main() {
  STAGE_OPERANDS;
  A a, again;
  B b, c;
  LOAD(a, lefts, 0);
  LOAD(b, rights, 0);
  Tile first = coopMatMulAdd(a, b, Tile(0.0));
  LOAD(again, lefts, 0);
  barrier();
  LOAD(c, rights, 64);
  Tile second = coopMatMulAdd(again, c, Tile(0.0));
  controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
  lefts[gl_LocalInvocationIndex] = 0.0hf;
  OUTPUT(first, 0);
  OUTPUT(second, 1);
}
