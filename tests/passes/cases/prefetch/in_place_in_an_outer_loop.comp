#version 450
// The write follows the loop, and comes before its next run.
// flags: --coopt-prefetch --assume-bindings-alias
// expect: unchanged prefetch.bindings-may-alias
// execute: bind:1=0
#include "../product.glsl"

shared float stage[64];

void main() {
  Tile sum = Tile(0.0);
  for (uint round = 0; round < three; ++round) {
    for (uint k = 0; k < three; ++k) {
      controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
      for (uint s = lane; s < 64; s += 16) stage[s] = src[k * 64 + s];
      barrier();
      MULTIPLY(sum, stage, 0, 8);
      barrier();
    }
    dst[15 - lane] = float(round);
  }
  OUTPUT(sum, 4);
}
