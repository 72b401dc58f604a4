#version 450
// One store after the loop cannot stand for two with different memory operands.
// expect: loop_stores==2 carry.memory-operands-differ
// patch: (OpLoad %\w+ %weak\n(.*\n)*?.*OpCooperativeMatrixStoreKHR \S+ \S+ \S+ \S+) .* => $1 NonPrivatePointer
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  Tile weak = Tile(2.0);
  for (uint k = 0; k < three; k++) {
    if (k == one) STORE(weak, slots, mine); else STORE(Tile(1.0), slots, mine);
  }
  barrier();
  Tile t; LOAD(t, slots, mine); OUTPUT(t, 0);
}
