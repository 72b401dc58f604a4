#version 450
// The only read is an atomic.
// expect: unchanged
#include "common.glsl"

shared uint words[128];

void main() {
  uint mine = gl_SubgroupID * 64;
  STORE((coopmat<uint, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>(7)), words, mine);
  barrier();
  dst[gl_LocalInvocationIndex] = float(atomicAdd(words[gl_LocalInvocationIndex], 1u));
}
