#version 450
// Once the only atomic is gone, a barrier with a wide memory scope is no longer a fence.
// expect: loads==1
#include "common.glsl"

layout(binding = 2) buffer Flag { uint flag; };
shared float stage[64];

void main() {
  uint never = 0;
  STAGE(stage, 64);
  if (never != 0) dst[256] = atomicLoad(flag, gl_ScopeWorkgroup, 0, 0);
  Tile a, b;
  LOAD(a, stage, 0);
  controlBarrier(gl_ScopeSubgroup, gl_ScopeWorkgroup, 0, 0);
  LOAD(b, stage, 0);
  OUTPUT(a + b, 0);
}
