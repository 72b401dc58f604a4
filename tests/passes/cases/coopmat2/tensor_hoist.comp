#version 450
// An invariant tensor load over its own last result.
// expect: loop_loads==0 hoist.load-hoisted
// only-simulated: lavapipe has no tensor loads
#include "../tensor.glsl"

void main() {
  Tile t = Tile(0.0);
  for (uint k = 0; k < three; k++) { coopMatLoadTensorNV(t, src, 0, AT_ROW(0)); OUTPUT(t, k); }
}
