#version 450
// OpCopyMemory between two matrix variables.
// expect: variables==0
// not-run: lavapipe refuses OpCopyMemory of a matrix
// patch: OpStore %copy %\w+ => OpCopyMemory %copy %t
#include "common.glsl"

void main() {
  Tile t; LOAD(t, src, 0);
  Tile copy = t;
  t[0] = -1.0;
  OUTPUT(t, 0); OUTPUT(copy, 1);
}
