#version 450
// A uniform block may be part of a buffer that the kernel writes once it has read it.
// expect: loop_stores==1 carry.address-read-in-loop
// not-run: the tests bind storage buffers only
#include "common.glsl"

layout(binding = 2) uniform Place { uint side; };

void main() {
  Tile t;
  LOAD(t, src, 1024);
  for (uint k = 0; k < three; ++k) {
    t = t * 2.0;
    STORE(t, dst, (side & 1) * 128 + gl_SubgroupID * 64);
  }
}
