#version 450
// The cell that holds the address may change at the fence.
// expect: loads==2
#include "common.glsl"

layout(binding = 2) queuefamilycoherent buffer Cells { uint cells[]; };

void main() {
  Tile a, b; LOAD(a, src, cells[0] & 64);
  memoryBarrierBuffer();
  LOAD(b, src, cells[0] & 64); OUTPUT(a + b, 0);
}
