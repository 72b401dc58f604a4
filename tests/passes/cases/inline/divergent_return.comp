#version 450
// Some invocations return before the element is written, which inlining must not hide.
// expect: variables>=1 promote.divergent-element-access
#include "common.glsl"

void mark(inout Tile t) {
  if (gl_SubgroupInvocationID < 3) return;
  t[0] = -1.0;
}

void main() {
  Tile t; LOAD(t, src, 0);
  mark(t);
  OUTPUT(t, 0);
}
