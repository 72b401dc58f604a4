#version 450
// Elements of 8 bytes go in runs of two.
// flags: --coopt-widen
// expect: widen.loop-widened
#include "../product.glsl"

layout(binding = 0) buffer Pairs { vec2 pairs[]; };
shared vec2 stage[32];

void main() {
  Tile sum = Tile(0.0);
  for (uint k = 0; k < three; ++k) {
    for (int s = int(gl_LocalInvocationID.x); s < 32; s += 16) stage[s] = pairs[k * 32 + s];
    barrier();
    MULTIPLY(sum, stage, 0, 4);
    barrier();
  }
  OUTPUT(sum, 0);
}
