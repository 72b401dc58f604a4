#version 450
// Uniformity over the subgroup is too little for a workgroup's matrix.
// expect: variables==1 promote.divergent-element-access
// only-simulated: lavapipe has no matrices of workgroup scope
#include "common.glsl"

void main() {
  coopmat<float, gl_ScopeWorkgroup, 8, 8, gl_MatrixUseAccumulator> t;
  LOAD(t, src, 0);
  if (gl_SubgroupID == 0) t[0] = -1.0;
  STORE(t, dst, 0);
}
