#version 450
// Returns from a branch and from a switch, in a call inside a loop.
// expect: variables==0 inline.inlined-for-promotion
#include "common.glsl"

Tile choose(Tile t, uint which) {
  if (which == 0) return t + t;
  switch (which) { case 1: return -t; case 2: break; default: return t * 3.0; }
  return t * t;
}

void main() {
  Tile t; LOAD(t, src, 0);
  for (uint k = 0; k < five; k++) OUTPUT(choose(t, k + gl_SubgroupID), k);
}
