#version 450
// A Volatile store stays, read or not.
// expect: stores==2
// patch: (OpCooperativeMatrixStoreKHR .*) MakePointerAvailable => $1 Volatile|MakePointerAvailable
#include "common.glsl"

shared float slots[256];

void main() {
  STORE(Tile(1.0), slots, gl_SubgroupID * 64);
  OUTPUT((Tile(2.0)), 0);
}
