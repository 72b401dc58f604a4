#version 450
// A load without NonPrivatePointer, of memory that nothing writes, survives any barrier.
// expect: loads==1
#include "common.glsl"

void main() {
  Tile a, b; LOAD(a, src, 0);
  memoryBarrierBuffer();
  LOAD(b, src, 0); OUTPUT(a + b, 0);
}
