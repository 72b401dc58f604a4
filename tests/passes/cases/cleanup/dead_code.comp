#version 450
// A load, an operation and a variable that nothing uses.
// flags: --coopt-cleanup
// expect: loads==0 variables==0 cleanup.dead-load cleanup.dead-operation cleanup.dead-variable
#include "common.glsl"

void main() {
  Tile t; LOAD(t, src, 0);
  t = t + t;
  OUTPUT((Tile(1.0)), 0);
}
