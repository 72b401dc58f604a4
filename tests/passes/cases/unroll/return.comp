#version 450
// A trip may end the shader.
// expect: variables==0 loops==0
#include "common.glsl"

void main() {
  Tile t[3] = {Tile(1.0), Tile(2.0), Tile(3.0)};
  for (uint k = 0; k < 3; k++) {
    OUTPUT(t[k], k);
    if (k == gl_SubgroupID) return;
  }
}
