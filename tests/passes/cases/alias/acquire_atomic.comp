#version 450
// An acquire may make other writes visible, wherever the atomic lives.
// expect: loads==2 number.may-synchronize
#include "common.glsl"

shared float stage[256];
shared uint flag;

void main() {
  STAGE(stage, 64);
  Tile a, b; LOAD(a, stage, 0);
  atomicAdd(flag, 1u, gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsAcquire);
  LOAD(b, stage, 0); OUTPUT(a + b, 0);
}
