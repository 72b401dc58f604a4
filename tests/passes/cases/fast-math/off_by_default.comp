#version 450
// Nothing is rearranged without the flag, but a remark says what it would gain.
// expect: fast-math.needs-fast-math !fast-math.reciprocal-hoisted !fast-math.product-hoisted
#include "common.glsl"

void main() {
  float d = src[6];
  for (uint k = 0; k < three; k++) {
    Tile t; LOAD(t, src, k * 64);
    OUTPUT((t / Tile(d) + Tile((src[k] - d) * 1.442695)), k);
  }
}
