#version 450
// The other subgroup changes the cell that holds the address.
// expect: loop_loads==1
#include "common.glsl"

shared uint cells[4];

void main() {
  if (gl_LocalInvocationIndex < 4) cells[gl_LocalInvocationIndex] = 0;
  barrier();
  for (uint k = 0; k < three; k++) {
    Tile t; LOAD(t, src, cells[gl_SubgroupID]); OUTPUT(t, k);
    barrier();
    if (subgroupElect()) cells[gl_SubgroupID + 1] = k * 64;
    barrier();
  }
}
