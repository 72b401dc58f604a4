#version 450
// The only store through a device address comes after the loop.
// flags: --coopt-prefetch
// expect: prefetch.load-prefetched
// execute: address:16=0 address:24=1
#include "../physical.glsl"

#define Ones(use) coopmat<float16_t, gl_ScopeSubgroup, 8, 8, gl_MatrixUse##use>(1.0)
shared float stage[64];

void main() {
  Tile sum = Tile(0.0), t;
  for (uint k = 0; k < three; ++k) {
    for (uint s = gl_LocalInvocationIndex; s < 64; s += 16) stage[s] = first.at[k * 64 + s];
    barrier();
    LOAD(t, stage, 0);
    sum = coopMatMulAdd(Ones(A), Ones(B), sum + t);
    barrier();
  }
  STORE(sum, second.at, gl_SubgroupID * 64);
}
