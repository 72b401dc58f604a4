#version 450
// The decoder's shared table is unchanged for the second load, and changed for the third.
// expect: loads==2 number.load-reused number.callback-effects
// only-simulated: lavapipe has no tensor loads
#include "../tensor.glsl"

shared float stage[256];
float decode(const in Encoded block, const in uint at[2], const in uint within[2]) {
  return stage[uint(block.value)];
}

void main() {
  STAGE(stage, 256);
  Tile t = Tile(0.0);
  coopMatLoadTensorNV(t, src, 0, AT_ROW(0), decode);
  Tile first = t;
  coopMatLoadTensorNV(t, src, 0, AT_ROW(0), decode); OUTPUT(first + t, 1);
  barrier();
  stage[gl_LocalInvocationIndex] = 0.0;
  barrier();
  coopMatLoadTensorNV(t, src, 0, AT_ROW(0), decode); OUTPUT(t, 2);
}
