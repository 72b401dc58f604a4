#version 450
// One buffer may be at both bindings, and then the store changes the tile.
// flags: --assume-bindings-alias
// expect: loads==2 number.bindings-may-alias
// execute: bind:1=0
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

void main() {
  Tile a, b;
  LOAD(a, src, gl_SubgroupID * 64);
  OUTPUT((a + a), 0);
  LOAD(b, src, gl_SubgroupID * 64);
  OUTPUT(b, 1);
}
