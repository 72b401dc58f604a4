#version 450
// A barrier orders the write before the whole loop.
// flags: --coopt-prefetch --assume-bindings-alias
// expect: prefetch.load-prefetched
// execute: bind:1=0
#include "../product.glsl"

shared float stage[64];

void main() {
  Tile sum = Tile(0.0);
  dst[15 - lane] = 0.5;
  controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
  for (uint k = 0; k < three; ++k) {
    for (uint s = lane; s < 64; s += 16) stage[s] = src[k * 64 + s];
    barrier();
    MULTIPLY(sum, stage, 0, 8);
    barrier();
  }
  OUTPUT(sum, 4);
}
