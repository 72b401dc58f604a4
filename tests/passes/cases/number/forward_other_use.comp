#version 450
// Another use makes the round trip a conversion.
// expect: loads==2 stores==2 !number.store-forwarded
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseA> a;
  LOAD(a, src, 0);
  STORE(a, slots, mine);
  subgroupBarrier();
  coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUseB> b;
  LOAD(b, slots, mine); OUTPUT(b, 0);
}
