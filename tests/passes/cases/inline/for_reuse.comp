#version 450
// Two calls, two levels down, load one tile.
// expect: loads==1 inline.inlined-for-reuse
#include "common.glsl"

Tile fetch(uint at) { Tile t; LOAD(t, src, at); return t; }
Tile doubled(uint at) { return fetch(at) * 2.0; }

void main() {
  OUTPUT(doubled(64) + fetch(64), 0);
}
