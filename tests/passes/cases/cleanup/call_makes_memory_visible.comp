#version 450
// A plain load counts on the load in the callee, though nothing uses its result.
// flags: --coopt-promote --coopt-cleanup
// expect: OpFunctionCall==1
// patch: (OpLoad %float %\w+) MakePointerVisible\S* %\w+(\n *OpStore %plain) => $1 NonPrivatePointer$2
#include "common.glsl"

shared float slots[256];
float peek() { return slots[0]; }

void main() {
  STAGE(slots, 256);
  peek();
  float plain = slots[0];
  OUTPUT((Tile(plain)), 0);
}
