#version 450
// A stride of 8 halves is shorter than a line of 8 floats.
// expect: loads==1 number.lines-may-overlap
// not-run: which element wins is not defined
#include "common.glsl"

shared float16_t halves[512];

void main() {
  STORE(Tile(1.0), halves, gl_SubgroupID * 128);
  subgroupBarrier();
  Tile t; LOAD(t, halves, gl_SubgroupID * 128); OUTPUT(t, 0);
}
