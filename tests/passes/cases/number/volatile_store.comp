#version 450
// What a Volatile store wrote may not be what is read back.
// expect: loads==1 number.volatile
// patch: (OpCooperativeMatrixStoreKHR .*) MakePointerAvailable => $1 Volatile|MakePointerAvailable
#include "common.glsl"

shared float slots[256];

void main() {
  uint mine = gl_SubgroupID * 64;
  STORE(Tile(1.0), slots, mine);
  subgroupBarrier();
  Tile t; LOAD(t, slots, mine); OUTPUT(t, 0);
}
