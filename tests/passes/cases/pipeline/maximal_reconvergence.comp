#version 450
// Guards, unrolled exits and inlined returns keep to the stricter rules for joins.
// expect: variables==0 hoist.load-hoisted unroll.unrolled-for-promotion inline.inlined-for-promotion
// patch: OpExecutionMode.* => $& OpExecutionMode %main MaximallyReconvergesKHR
// patch: OpExtension .* => $& OpExtension "SPV_KHR_maximal_reconvergence"
#include "common.glsl"

void grow(inout Tile t) { if (gl_SubgroupID == 0) return; t = t + t; }

void main() {
  Tile t[2] = {Tile(1.0), Tile(2.0)};
  for (uint k = 0; k < three; k++) {
    Tile q; LOAD(q, src, 0);
    for (uint i = 0; i < 2; i++) {
      if (k == i) continue;
      if (k + i == 3 * one) break;
      t[i] = t[i] + q;
      grow(t[i]);
    }
  }
  OUTPUT(t[0], 0); OUTPUT(t[1], 1);
}
