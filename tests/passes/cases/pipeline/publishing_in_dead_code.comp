#version 450
// Once the only barrier that publishes is gone, the first barrier orders as well as any.
// expect: loads==1 barriers==2
#include "common.glsl"

shared float stage[64];

void main() {
  uint never = 0;
  STAGE(stage, 64);
  if (never != 0) {
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsShared,
                   gl_SemanticsRelease | gl_SemanticsMakeAvailable);
  }
  Tile a, b;
  LOAD(a, stage, 0);
  barrier();
  LOAD(b, stage, 0);
  OUTPUT(a + b, 0);
}
