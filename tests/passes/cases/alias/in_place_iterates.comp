#version 450
// In place, each trip reads what the last one wrote.
// flags: --assume-bindings-alias
// expect: loop_loads==1 hoist.bindings-may-alias
// execute:
// execute: bind:1=0
#include "common.glsl"

void main() {
  for (uint k = 0; k < three; ++k) {
    Tile t; LOAD(t, src, gl_SubgroupID * 64);
    OUTPUT(t * 2.0, 0);
    subgroupBarrier();
  }
}
