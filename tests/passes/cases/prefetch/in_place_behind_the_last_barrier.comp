#version 450
// Only the trip's last barrier orders a neighbor's write before the second trip's load.
// flags: --coopt-prefetch --assume-bindings-alias
// expect: unchanged prefetch.bindings-may-alias
#include "../product.glsl"

shared float stage[64];

void main() {
  Tile sum = Tile(0.0);
  dst[79 - lane] = 0.5;
  for (uint k = 0; k < three; ++k) {
    for (uint s = lane; s < 64; s += 16) stage[s] = src[k * 64 + s];
    barrier();
    MULTIPLY(sum, stage, 0, 8);
    controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
    barrier();
  }
  OUTPUT(sum, 0);
}
