#version 450
// A Volatile store stays, even to a variable that nothing reads.
// flags: --coopt-promote --coopt-cleanup
// expect: OpStore==1
// patch: OpStore %unread %\w+ => $& Volatile
#include "common.glsl"

void main() {
  uint unread = three;
  OUTPUT((Tile(1.0)), 0);
}
