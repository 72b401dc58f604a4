#version 450
// A variable with a volatile access stays, with all of its accesses.
// expect: variables==1 loads==2 promote.volatile
// patch: (OpStore %t %\w+) => $1 Volatile
#include "common.glsl"

void main() {
  Tile t; LOAD(t, src, 0); LOAD(t, src, 64);
  OUTPUT(t, 0);
}
