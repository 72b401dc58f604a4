#version 450
// A copy names the variable, so its pointer type cannot change.
// flags: --coopt-localize
// expect: unchanged localize.address-escapes
// patch: OpStore %copy %\w+ => OpCopyMemory %copy %global
#include "common.glsl"

Tile global;

void main() {
  LOAD(global, src, 0);
  Tile copy = global;
  OUTPUT(copy, 0);
}
