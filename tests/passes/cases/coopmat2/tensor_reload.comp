#version 450
// The same slice is loaded twice, and another once.
// expect: loads==2 number.load-reused
// only-simulated: lavapipe has no tensor loads
#include "../tensor.glsl"

void main() {
  Tile t = Tile(0.0);
  coopMatLoadTensorNV(t, src, 0, AT_ROW(0)); OUTPUT(t, 0);
  coopMatLoadTensorNV(t, src, 0, AT_ROW(0)); OUTPUT(t, 1);
  coopMatLoadTensorNV(t, src, 0, AT_ROW(8)); OUTPUT(t, 2);
}
