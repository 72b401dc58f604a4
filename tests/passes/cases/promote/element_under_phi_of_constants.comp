#version 450
// Constants that arrive over divergent edges are not uniform.
// expect: variables==1 promote.divergent-element-access
#include "common.glsl"

void main() {
  Tile t; LOAD(t, src, 0);
  uint flag = 0;
  if (gl_SubgroupInvocationID < 3) flag = 1;
  if (flag == 1) t[1] = -1.0;
  OUTPUT(t, 0);
}
