#version 450
// Each subgroup clears its own slot after a subgroup barrier, which its load must not pass.
// flags: --target=nvidia
// expect: !reorder.multiply-add-moved
#include "common.glsl"
#include "operands.glsl"

void main() {
  STAGE_OPERANDS;
  A a, again;
  B b, c;
  LOAD(a, lefts, gl_SubgroupID * 64);
  LOAD(b, rights, 0);
  Tile first = coopMatMulAdd(a, b, Tile(0.0));
  LOAD(again, lefts, gl_SubgroupID * 64);
  controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsShared, gl_SemanticsAcquireRelease);
  LOAD(c, rights, 64);
  Tile second = coopMatMulAdd(again, c, Tile(0.0));
  lefts[gl_SubgroupID * 64 + gl_SubgroupInvocationID] = 0.0hf;
  OUTPUT(first, 0);
  OUTPUT(second, 1);
}
