#version 450
// Once the only write to src is gone, a barrier and a fence are no longer in the way.
// expect: loads==1
#include "common.glsl"

void main() {
  uint never = 0;
  Tile a, b;
  LOAD(a, src, 0);
  if (never != 0) src[0] = 1.0;
  memoryBarrierBuffer();
  LOAD(b, src, 0);
  OUTPUT(a + b, 0);
}
