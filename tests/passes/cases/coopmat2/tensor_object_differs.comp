#version 450
// Clipped elements come from the matrix that is loaded over.
// expect: loads==2 number.clipped-elements-differ
// only-simulated: lavapipe has no tensor loads
#include "../tensor.glsl"

void main() {
  Tile a = Tile(0.0), b = Tile(1.0);
  coopMatLoadTensorNV(a, src, 0, AT_ROW(0));
  coopMatLoadTensorNV(b, src, 0, AT_ROW(0));
  OUTPUT(a + b, 0);
}
